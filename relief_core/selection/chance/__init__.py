"""Which features are above chance. Three tests share the significance level, and one is enough.

Start at `significance.py`, which runs the three and combines their p-values.

| Test | File | Its helpers |
|---|---|---|
| Alone | `alone.py` | `moderated.py`, which replaces its statistic in a small experiment |
| Among neighbours | `among.py` | `neighbours.py`, `closeness.py`, `variance_inflation.py` |
| In a pair | `pairs.py` | `pair_screen.py` |

All three read the features from `ranks.py`. The scan of pairs is a score test, and returns `Pairs`.
The other two are permutation tests, and return `Evidence`. They share these:

- `permutations.py` draws the permutations that the study's design allows.
- `z_scores.py` derives each step from a statistic to a p-value, with the help of `moments.py`.

A cut needs to know only which features pass. `shortcuts.py` answers that with less work, for the
many fits of a validation. Its `find_passing` is exact. Its `rough_passing` is approximate, and is
only for a panel's inner folds. Nothing else in this package depends on that file.
"""
