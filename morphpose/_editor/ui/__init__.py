"""The toolbar, menus and panels, as data that each front end displays."""
