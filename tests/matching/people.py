"""Made-up people, and copies of them with slips."""

import numpy as np
import pandas as pd

SYLLABLES = [
    start + vowel + end for start in "bdfghklmnprstvw" for vowel in "aeiou" for end in ("", "n", "r")
]


def people(count, seed=0):
    """The index numbers them. They share first names and towns, but no surname."""
    random = np.random.default_rng(seed)

    def words(different):
        made = ["".join(random.choice(SYLLABLES, 3)) for _ in range(different)]
        return random.choice(made, count, replace=different < count)

    streets = [f"{number} {name} road" for number, name in zip(random.integers(1, 99, count), words(count))]
    return pd.DataFrame({"first": words(60), "last": words(count), "street": streets, "town": words(15)})


def with_slips(table, seed=1):
    """A quarter of the cells lose a letter, and the rows are shuffled."""
    random = np.random.default_rng(seed)

    def slip(cell):
        at = random.integers(len(cell))
        return cell[:at] + cell[at + 1 :] if random.random() < 0.25 else cell

    return table.map(slip).sample(frac=1, random_state=seed)
