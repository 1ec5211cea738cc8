"""Pools of variants that a learning system shows and marks by itself."""
