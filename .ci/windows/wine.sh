# A Wine prefix that stands in for Windows 10. Sourced, after common.sh.
# The shims fill gaps in Wine 8. They live in the prefix's system32, so nothing under test holds one.
require "sudo apt install wine wine64 binutils" wine ld objdump

export WINEPREFIX=$work/prefix WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
# No offers to download, no entries in this machine's menus, no debugger. WMI aborts Wine 8.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe,_wmi.pyd=d"
unset NUMBA_CACHE_DIR PYTHONPATH

# Python under Wine cannot use a terminal or a file as a standard stream, but it can use a pipe.
windows() {
  wine "$@" </dev/null 2>&1 | cat
}

# shim NAME DEFINITION: a DLL that only forwards its functions
shim() {
  cp "$2" "$work/$1.def"
  rm -f "$WINEPREFIX/drive_c/windows/system32/$1.dll"
  ld -m i386pep --shared -e 0 "$work/$1.def" -o "$WINEPREFIX/drive_c/windows/system32/$1.dll"
}

# Windows has ICU under plain names; conda's build adds its version to each.
icu_definition() {
  echo "LIBRARY icuuc.dll"
  echo EXPORTS
  objdump -p "$1" | sed -nE 's/^\s*\[ *[0-9]+\] ((ucnv|UCNV)_\w+)_([0-9]+)$/\1 = icuuc\3.\1_\3/p'
}

make_prefix() {
  local system=$WINEPREFIX/drive_c/windows/system32 conda=$work/conda-system
  [ -d "$conda" ] || conda_packages "$conda" win-64 icu ucrt
  if [ ! -f "$system/icuuc.dll" ]; then
    wineboot --init
    wine winecfg -v win10
    wineserver --wait
    cp --remove-destination "$conda"/ucrtbase.dll "$conda"/Library/bin/icu{uc,dt}[0-9]*.dll "$system"
    cp --remove-destination "$conda"/{vcruntime140*,msvcp140}.dll "$system"
    shim bcryptprimitives "$root/.ci/windows/shims/bcryptprimitives.def"
    shim mscms "$root/.ci/windows/shims/mscms.def"
    shim icuuc <(icu_definition "$system"/icuuc[0-9]*.dll)
  fi
  WINEDLLOVERRIDES+=";ucrtbase,mscms=n,b"
}
