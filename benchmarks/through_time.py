"""One fit of TrueSkill Through Time as a process: JSON arguments in, JSON skills out.

The package is plain Python, and so is this file, so that PyPy can run them. That makes a search
of the package's settings affordable.
"""

import json
import sys

import trueskillthroughtime as ttt

WHITE = -1  # an extra member of White's team, whose skill is the first-move advantage


def latest_skills(
    games: list[tuple[int, int, float, int]], iterations: int, settings: dict[str, float]
) -> list[tuple[float, float]]:
    """Each player's last mean and deviation, from each game's White, Black, score and day."""
    history = ttt.History(
        [[[white, WHITE], [black]] for white, black, _, _ in games],
        [[score, 1 - score] for _, _, score, _ in games],
        [day for *_, day in games],
        priors={WHITE: ttt.Player(ttt.Gaussian(0.0, 1.0), beta=0.0, gamma=0.0)},
        **settings,
    )
    history.convergence(epsilon=1e-3, iterations=iterations, verbose=False)
    curves = history.learning_curves()
    latest = (curves[player][-1][1] for player in sorted(curves) if player != WHITE)
    return [(skill.mu, skill.sigma) for skill in latest]


if __name__ == "__main__":
    json.dump(latest_skills(*json.load(sys.stdin)), sys.stdout)
