"""What the columns of our own tables are called, on the pages and in the report."""

import pandas as pd

from relief_core.evidence.feature_table import (
    ALONE,
    AMONG_OTHERS,
    BELOW_CUT,
    BOTH,
    CONTRAST,
    DIFFERENCE,
    DISPLACED,
    FOLD_CHANGE,
    IN_A_PAIR,
    KEPT,
)

# By column name: heading, number format and help.
COLUMNS: dict[str, tuple[str, str | None, str | None]] = {
    "weight": ("Weight", "%.4f", "Above 0: it differs more where the target differs."),
    "passes": ("Related", None, "Whether its link with the target is stronger than chance gives."),
    "fate": ("In the final list", None, "What the cut and the search for redundancy made of it."),
    "displaced_by": ("Near copy of", None, "The better feature that it is a near copy of."),
    "support": ("Samples", "%d", None),
    "precision": (
        "Precision",
        "%.3f",
        "Of the samples that were given this class, the share that have it.",
    ),
    "recall": ("Recall", "%.3f", "Of this class's samples, the share that were found."),
    "distance": ("Distance", "%.4g", None),
    "f1": ("F1", "%.3f", "The harmonic mean of precision and recall."),
    "test": ("On the test set", "%.3f", None),
    "p_pair": ("p, in a pair", "%.2g", "Of its best pair, adjusted for all pairs."),
    "log2_fold_change": (
        "log₂ fold change",
        "%.2f",
        "Above 0, it is higher in the first of the two.",
    ),
    "p": ("p", "%.2g", "How often chance gives such evidence. Not adjusted."),
    "p_alone": ("p, alone", "%.2g", "Of its ranks against the target."),
    "p_among": ("p, among others", "%.2g", "Among neighbours that were found without the labels."),
    "adds": ("Adds", "%+.3f", "How much the held-out score rises at this place."),
    "chosen": ("Chosen", "%.2f", "The share of the folds whose own panel has it."),
    "stand_ins": ("Could stand in (|r|)", None, "Other related features that closely follow it."),
    "auc": ("AUC", "%.2f", "Of this feature alone. Under 0.5, it is lower in that class."),
    "explains": ("Explains", "percent", "The share of the target's variance."),
    "p_family": ("Adjusted p", "%.3f", "Adjusted so that even one false find is unlikely."),
    "p_fdr": ("p, FDR", "%.2g", "Adjusted for the false discovery rate."),
    "r": ("r", "%.2f", "Correlation with the feature that it repeats."),
    "frequency": ("Frequency", "%.2f", "The share of subsamples whose final list has it."),
    "before_pruning": ("Before pruning", "%.2f", "The share that select it before they prune."),
    "mean_rank": ("Mean rank", "%.1f", None),
    "information": ("Mutual information", "%.3f", None),
    "information_rank": ("MI rank", "%d", None),
    "n_features": ("Features", "%d", None),
    "score": ("Score", "%.3f", "The mean over held-out folds."),
    "low": ("95% from", "%.3f", None),
    "high": ("95% to", "%.3f", None),
    "redundancy": ("Redundancy", "%.2f", "The mean |r| between the chosen features."),
    "stability": ("Stability", "%.2f", "1 is the same list in every fold, and 0 is chance."),
    "seconds": ("Seconds", "%.2g", "For one fit on all samples."),
}

# By column name: how the pages say those of its values that are meant for programs.
SPOKEN = {
    "fate": {KEPT: "yes", DISPLACED: "no, redundant", BELOW_CUT: "no, below the cut"},
    "passes": {
        ALONE: "yes",
        BOTH: "yes",
        AMONG_OTHERS: "yes, with others",
        IN_A_PAIR: "yes, in a pair",
    },
}


def heading_of(name: str) -> str:
    if name in COLUMNS:
        return COLUMNS[name][0]
    heading = name if name.startswith("log₂") else name[:1].upper() + name[1:]
    return heading if " " in heading else heading.replace("_", " ")


def contrast_headings(table: pd.DataFrame) -> dict[str, str]:
    """Return headings that say which class is over which, in place of the column that does."""
    if CONTRAST not in table or table.empty:
        return {}
    names = [name for name in (FOLD_CHANGE, DIFFERENCE) if name in table]
    return {name: f"{heading_of(name)}, {table[CONTRAST].iloc[0]}" for name in names}
