import os
import subprocess
import sys

EVERY_KIND = """
from hashlib import sha256
from autograder import api
from autograder.workflow.course.stored import encode
for kind in api.all_kinds():
    print(kind.name, sha256(encode(api.sample(kind.name, 15))).hexdigest())
"""


def test_no_wording_or_picture_follows_the_hash_seed():
    command = [sys.executable, "-c", EVERY_KIND]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()
        for seed in "12"
    )
    assert first == second
    assert len(first) > 30
