"""Calculations as a student does them, step by step, for worked solutions and mistakes."""
