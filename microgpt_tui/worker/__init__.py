"""The thread that owns the dashboard's runs, and what it holds."""
