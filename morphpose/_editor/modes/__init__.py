"""The editor's modes. Each says what is shown, what the mouse and the keys do, and which controls it adds."""
