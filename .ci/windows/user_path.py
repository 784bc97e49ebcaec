"""`add FOLDER` or `remove FOLDER`, on the user's PATH. NSIS would cut a long PATH short."""

import contextlib
import sys
import winreg

verb, folder = sys.argv[1:]
with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
    path, kind = "", winreg.REG_EXPAND_SZ
    with contextlib.suppress(FileNotFoundError):
        path, kind = winreg.QueryValueEx(key, "Path")
    entries = path.split(";") if path else []
    entries = [entry for entry in entries if entry.casefold() != folder.casefold()]
    if verb == "add":
        entries.append(folder)
    if entries:
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
    else:
        with contextlib.suppress(FileNotFoundError):
            winreg.DeleteValue(key, "Path")
