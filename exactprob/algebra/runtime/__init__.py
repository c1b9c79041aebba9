"""What the time limit runs on: the watchdog, the worker process and the progress bar."""
