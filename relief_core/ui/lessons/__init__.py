"""The lessons. Each has a `QUESTION` and a `show_lesson`, and none changes the user's analysis."""

from relief_core.ui.lessons import (
    batches,
    best_ten,
    chance,
    classes,
    clones,
    interactions,
    leakage,
    neighbours,
    ruler,
    sandbox,
    update,
    why_select,
)

LESSONS = {
    "Why select": why_select,
    "One update": update,
    "Sandbox": sandbox,
    "Interactions": interactions,
    "Neighbours": neighbours,
    "The ruler": ruler,
    "Classes": classes,
    "Clones": clones,
    "Chance": chance,
    "Leakage": leakage,
    "The best ten": best_ten,
    "Confounding": batches,
}
