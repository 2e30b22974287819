"""The frame around every view: the status, the tabs, the footer, the help, and the keys that work everywhere."""
