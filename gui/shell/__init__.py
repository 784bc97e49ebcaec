"""The frame around the tabs: window, transport, panels and the worker."""
