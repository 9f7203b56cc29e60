"""The editor behind the desktop viewer and the notebook widget: a state machine that knows no window."""
