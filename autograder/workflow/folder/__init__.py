"""The course folder: its settings, its roster and the record that it stores."""
