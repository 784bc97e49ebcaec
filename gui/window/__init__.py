"""The main window, with its menus, header and transport."""
