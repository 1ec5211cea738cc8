"""How large a model may be. Below these limits, reading takes time in step with the file."""

from autograder.errors import InputError

LARGEST_FILE = 32 * 2**20
LARGEST_TOML = 4 * 2**20
MOST_VARIABLES = 10_000
MOST_EDGES = 100_000
MOST_STATES = 1_000
MOST_PARENTS = 30
MOST_ENTRIES = 2_000_000
MOST_ELEMENTS = 500_000
DEEPEST_NESTING = 50
LONGEST_NAME = 200
LONGEST_NUMBER = 80
LARGEST_EXPONENT = 330
LONGEST_DENOMINATOR = 500


def check_limit(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"There are too many {what}: the limit is {limit:,}.")
