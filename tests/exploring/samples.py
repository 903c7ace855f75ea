"""Made-up rows with a known answer."""

import numpy as np
import pandas as pd


def blobs(centres, size=40, spread=1.0, seed=0):
    """Shuffled points, and the centre that each belongs to."""
    random, centres = np.random.default_rng(seed), np.array(centres, float)
    classes = random.permutation(np.arange(len(centres)).repeat(size))
    return centres[classes] + random.normal(0, spread, (len(classes), centres.shape[1])), classes


def shops(seed=0):
    """Two kinds of shop, which differ in every type of column but `age`."""
    random, large = np.random.default_rng(seed), np.arange(60) < 40
    return pd.DataFrame(
        {
            "shop": [f"shop {at}" for at in range(60)],
            "area": [f"{area:.0f} m2" for area in np.where(large, 900, 100) + random.normal(0, 15, 60)],
            "age": random.uniform(1, 40, 60).round(1),
            "site": np.where(large, "ring road", "high street"),
            "sells": [
                "|".join(
                    ["fuel" if each else "bread", *random.choice(["milk", "tea", "soap", "eggs"], 2, False)]
                )
                for each in large
            ],
        }
    ).set_index("shop")
