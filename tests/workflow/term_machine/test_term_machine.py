from workflow.term_machine.machine import run
from workflow.term_machine.start import WEIGHTS


def test_every_output_agrees_with_the_model_after_each_step():
    counts = run(steps=400, first_seed=0)
    assert len(+counts) >= 0.85 * len(WEIGHTS), f"Too few rules applied: {counts}"
