"""The files that come from a learning system: rosters and archives of submissions."""
