"""Vibration signals of rolling bearings, and the features that engineers compute from them."""

import numpy as np
import pandas as pd
from scipy import stats

_RATE = 12_000  # samples a second
_TIMES = np.arange(4096) / _RATE
_N_RECORDINGS = 400
# How often a defect is struck in one turn of the shaft, for nine balls.
_STRIKES = {"outer race": 3.585, "inner race": 5.415, "ball": 4.714}
_BANDS = [(0, 1000), (1000, 2500), (2500, 4000), (4000, 6000)]  # Hz
_FREQUENCIES = np.fft.rfftfreq(len(_TIMES), 1 / _RATE)


def bearing_faults(seed: int = 0) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    conditions = rng.permutation(np.resize(["healthy", *_STRIKES], _N_RECORDINGS))
    speeds = rng.uniform(28, 30, _N_RECORDINGS)  # turns a second
    signals = np.array([_vibration(*each, rng) for each in zip(conditions, speeds, strict=True)])
    features = _of_time(signals) | _of_spectrum(signals, speeds) | {"shaft_rpm": 60 * speeds}
    return pd.DataFrame(features).round(5).assign(fault=conditions)


def _vibration(condition: str, speed: float, rng: np.random.Generator) -> np.ndarray:
    """The shaft's hum and noise. Each strike on a defect makes the housing ring."""
    turning = np.sin(2 * np.pi * (speed * _TIMES + rng.random()))
    healthy = rng.uniform(0.05, 0.2) * turning + rng.normal(0, rng.uniform(0.08, 0.14), len(_TIMES))
    if condition == "healthy":
        return healthy
    since_strike = (_TIMES + rng.random()) % (1 / (_STRIKES[condition] * speed))
    resonance = rng.uniform(2800, 3600)
    ringing = np.exp(-900 * since_strike) * np.sin(2 * np.pi * resonance * since_strike)
    # A defect on a moving part passes in and out of the loaded zone: a ball's with the cage.
    passes = {"outer race": 0, "inner race": speed, "ball": 0.4 * speed}[condition]
    load = 1 + 0.6 * np.sin(2 * np.pi * passes * _TIMES)
    return healthy + rng.uniform(0.2, 0.9) * load * ringing


def _of_time(signals: np.ndarray) -> dict[str, np.ndarray]:
    sizes = np.abs(signals)
    rms = np.sqrt(np.square(signals).mean(axis=1))
    peak = sizes.max(axis=1)
    return {
        "mean": signals.mean(axis=1),
        "rms": rms,
        "peak": peak,
        "peak_to_peak": np.ptp(signals, axis=1),
        "skewness": stats.skew(signals, axis=1),
        "kurtosis": stats.kurtosis(signals, axis=1, fisher=False),
        "crest_factor": peak / rms,
        "shape_factor": rms / sizes.mean(axis=1),
        "impulse_factor": peak / sizes.mean(axis=1),
        "clearance_factor": peak / np.sqrt(sizes).mean(axis=1) ** 2,
    }


def _of_spectrum(signals: np.ndarray, speeds: np.ndarray) -> dict[str, np.ndarray]:
    from scipy.signal import hilbert  # slow to import, and seldom needed

    spectrum = _amplitudes(signals)
    shares = spectrum**2 / np.square(spectrum).sum(axis=1, keepdims=True)
    centroid = shares @ _FREQUENCIES
    features = {
        "spectral_centroid": centroid,
        "spectral_spread": np.sqrt(shares @ _FREQUENCIES**2 - centroid**2),
        "spectral_entropy": stats.entropy(shares, axis=1),
        "amplitude_at_shaft_speed": _peak_near(spectrum, speeds),
    }
    for low, high in _BANDS:
        in_band = (low <= _FREQUENCIES) & (high > _FREQUENCIES)
        features[f"energy_{low}_{high}_hz"] = shares[:, in_band].sum(axis=1)
    envelope = _amplitudes(np.abs(hilbert(signals)))
    for part, strikes in _STRIKES.items():
        features[f"envelope_{part.replace(' ', '_')}"] = _peak_near(envelope, strikes * speeds)
    return features


def _amplitudes(signals: np.ndarray) -> np.ndarray:
    centred = signals - signals.mean(axis=1, keepdims=True)
    return 2 * np.abs(np.fft.rfft(centred)) / signals.shape[1]


def _peak_near(spectrum: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    is_near = np.abs(_FREQUENCIES - frequencies[:, None]) <= _FREQUENCIES[1]
    return (spectrum * is_near).max(axis=1)
