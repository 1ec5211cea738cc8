"""Long work that is started in the portal, and runs in the background.

A `Task` says what to do. The store keeps it as a `Job`, the runner gives each job a process of its
own, and that process calls the same functions as the command line.
"""
