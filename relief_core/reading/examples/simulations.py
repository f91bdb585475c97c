"""Seeded tables whose truth is known. Each has its target in the last column."""

import numpy as np
import pandas as pd

MODULE_SIZE = 8
N_MODULES = 20
N_SIGNAL_MODULES = 4
N_LONE_GENES = 6


def _table(values: np.ndarray, prefix: str, labels: np.ndarray) -> pd.DataFrame:
    names = [f"{prefix}{place + 1}" for place in range(values.shape[1])]
    return pd.DataFrame(values.round(4), columns=names).assign(
        diagnosis=np.where(labels, "case", "control")
    )


def gene_study(seed: int = 0) -> pd.DataFrame:
    """The genes of a module rise and fall together, and the first modules follow the class."""
    rng = np.random.default_rng(seed)
    cases = np.arange(100) % 2 == 0
    values = rng.normal(size=(100, 1519))
    modules = rng.normal(size=(100, N_MODULES))
    modules[:, :N_SIGNAL_MODULES] += np.outer(cases, [1.9, -1.7, 1.6, -1.5])
    in_modules = N_MODULES * MODULE_SIZE
    values[:, :in_modules] = np.repeat(modules, MODULE_SIZE, axis=1) + 0.35 * values[:, :in_modules]
    values[:, in_modules : in_modules + N_LONE_GENES] += 1.5 * cases[:, None]
    return _table(values + 8, "gene_", cases)


GENE_STUDY_TRUTH = tuple(
    f"gene_{place + 1}"
    for place in [
        *range(N_SIGNAL_MODULES * MODULE_SIZE),
        *range(N_MODULES * MODULE_SIZE, N_MODULES * MODULE_SIZE + N_LONE_GENES),
    ]
)


def xor(seed: int = 0) -> pd.DataFrame:
    values = np.random.default_rng(seed).random((400, 20))
    return _table(values, "x", (values[:, 0] > 0.5) != (values[:, 1] > 0.5))


def noise(seed: int = 0) -> pd.DataFrame:
    return _table(
        np.random.default_rng(seed).normal(size=(60, 1519)), "noise_", np.arange(60) % 2 == 0
    )


def survival(seed: int = 0) -> pd.DataFrame:
    """Age, stage and three genes set the hazard. Patients are followed for one to eight years."""
    rng = np.random.default_rng(seed)
    genes = rng.normal(size=(300, 100))
    age = rng.normal(size=300)
    stage = rng.integers(3, size=300)
    deaths = rng.exponential(
        110 / np.exp(genes[:, :3] @ [0.6, -0.5, 0.5] + 0.4 * age + 0.5 * stage)
    )
    ends = rng.uniform(12, 96, 300)
    clinical = {"age": (62 + 10 * age).round(), "stage": np.array(["I", "II", "III"])[stage]}
    table = pd.DataFrame(clinical).join(_table(genes + 8, "gene_", deaths <= ends).iloc[:, :-1])
    states = np.where(deaths <= ends, "dead", "alive")
    return table.assign(months=np.minimum(deaths, ends).round(1), status=states)


def card_fraud(seed: int = 0) -> pd.DataFrame:
    """Fraud is larger, farther from home, more hurried and more often online or at night."""
    rng = np.random.default_rng(seed)
    n = 30_000
    fraud = rng.random(n) < 0.008
    at_night = rng.random(n) < np.where(fraud, 0.5, 0.05)
    online = rng.random(n) < np.where(fraud, 0.75, 0.25)
    return pd.DataFrame(
        {
            "amount": rng.lognormal(3.4 + 1.1 * fraud, 0.9).round(2),
            "hour": np.where(at_night, rng.integers(6, size=n), rng.integers(6, 24, n)),
            "km_from_home": rng.lognormal(2 + 1.7 * fraud, 1).round(1),
            "minutes_since_last_payment": rng.lognormal(6 - 1.9 * fraud, 1.1).round(1),
            "payments_in_last_day": rng.poisson(2 + 3 * fraud),
            "merchant_risk": rng.beta(2 + 2.5 * fraud, 8).round(3),
            "channel": np.where(online, "online", "in store"),
            "card_brand": rng.choice(["amber", "cobalt", "jade"], n),
            "holder_age": rng.integers(18, 85, n),
            "months_since_issue": rng.integers(1, 60, n),
            "credit_limit": 500 * rng.integers(2, 40, n),
            "share_of_limit_used": rng.beta(2, 4, n).round(3),
            "class": np.where(fraud, "fraud", "genuine"),
        }
    )


CARD_FRAUD_TRUTH = (
    "amount",
    "hour",
    "km_from_home",
    "minutes_since_last_payment",
    "payments_in_last_day",
    "merchant_risk",
    "channel",
)
