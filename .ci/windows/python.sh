# A Python for 64-bit Windows that runs from any folder. Sourced, after common.sh.

# windows_python FOLDER ARGUMENT...: with the project's dependencies; the arguments go to uv
windows_python() {
  local folder=$1 conda=$work/conda-python
  [ -d "$conda" ] || conda_packages "$conda" win-64 "python=$python_version"
  rm -rf "$folder"
  mkdir -p "$folder"
  cp -r "$conda"/{DLLs,Lib,LICENSE_PYTHON.txt,python{,w}.exe,python3*.dll} "$folder"
  cp "$conda"/{vcruntime140*,msvcp140*,vcomp140,concrt140,zlib}.dll "$folder"
  # Beside the modules that need them, so that nothing has to be on the PATH.
  cp "$conda"/Library/bin/{ffi-*,libbz2,libcrypto-*,libexpat,liblzma,libssl-*,sqlite3}.dll \
    "$folder/DLLs"
  rm -rf "$folder"/Lib/{ensurepip,idlelib,site-packages,test,tkinter,turtledemo} \
    "$folder"/DLLs/{_test*,_ctypes_test,_tkinter,xxlimited*}.pyd
  wheels "$folder/Lib/site-packages" x86_64-pc-windows-msvc "${@:2}"
  rm -rf "$folder/Lib/site-packages/bin"  # scripts for this machine's Python
}
