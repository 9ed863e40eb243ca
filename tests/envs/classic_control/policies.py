"""Scripted policies that reach the goals of classic control, which random actions do not."""

import numpy as np


def balance(obs):
    return (obs @ [0.1, 0.5, 10, 2] > 0).astype(int)


def rock(obs):
    return np.where(obs[:, 1] >= 0, 2, 0)


def rock_continuously(obs):
    strength = np.linspace(0.5, 1.5, len(obs))
    return (np.where(obs[:, 1] >= 0, strength, -strength))[:, None].astype(np.float32)


def pump(obs):
    return np.where(obs[:, 5] >= 0, 2, 0)


def swing(obs):
    energy = obs[:, 2] ** 2 / 30 + obs[:, 0]
    torque = np.where(obs[:, 0] > 0.9, -10 * obs[:, 1] - 2 * obs[:, 2], (1 - energy) * obs[:, 2])
    return torque[:, None].astype(np.float32)
