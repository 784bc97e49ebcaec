; Installs for the present user alone. .ci/build-installer defines VERSION, PROGRAM and INSTALLER.

Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
!ifdef QUICK  ; a larger file, for trying things out
  SetCompress off
!else
  SetCompressor lzma
!endif

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh
!include WinVer.nsh

!define NAME "Boltzmann Studio"
!define TASKBAR_ID "BoltzmannStudio.Window"  ; as in gui/windowed.py
!define FILE_TYPE "BoltzmannStudio.Experiment"
!define CLASSES "Software\Classes"
!define LISTING "Software\Microsoft\Windows\CurrentVersion\Uninstall\BoltzmannStudio"
!define SHORTCUT "$SMPROGRAMS\${NAME}.lnk"
!define PYTHON "$INSTDIR\python\python.exe"
!define PYTHONW "$INSTDIR\python\pythonw.exe"
; platformdirs' folders. The outer one holds the settings, the drafts and the autosaves.
!define USER_FOLDER "$LOCALAPPDATA\boltzmann-studio"
!define CACHE_PARENT "${USER_FOLDER}\boltzmann-studio"

Name "${NAME}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\${NAME}"
InstallDirRegKey HKCU "${LISTING}" InstallLocation
BrandingText "${NAME} ${VERSION}"

!define MUI_ICON "${PROGRAM}/icon.ico"
!define MUI_UNICON "${PROGRAM}/icon.ico"
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_FUNCTION OpenWindow
!define MUI_UNCONFIRMPAGE_TEXT_TOP "${NAME} will be removed. Your files, drafts and settings stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse MESSAGE
  MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
  SetErrorLevel 2
  Abort "${MESSAGE}"
!macroend

; Windows lets nobody write to a library that is loaded.
!macro RequireClosed
  ${If} ${FileExists} "$INSTDIR\python\python3.dll"
    ClearErrors
    FileOpen $0 "$INSTDIR\python\python3.dll" a
    ${If} ${Errors}
      !insertmacro Refuse "${NAME} is running. Close it, and try again."
    ${EndIf}
    FileClose $0
  ${EndIf}
!macroend

!macro ChangePath VERB
  nsExec::ExecToLog '"${PYTHON}" "$INSTDIR\python\user_path.py" ${VERB} "$INSTDIR\bin"'
  Pop $0
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763
    !insertmacro Refuse "${NAME} needs Windows 10 (1809) or later."
  ${EndIf}
FunctionEnd

Function OpenWindow
  ExecShell "" "${SHORTCUT}"
FunctionEnd

; With the window's own identity, so that the taskbar shows our icon and can pin it.
Function MakeShortcut
  SetOutPath "$DOCUMENTS"  ; where the program starts, and so where it first offers to save
  CreateShortcut "${SHORTCUT}" "${PYTHONW}" "-m gui.windowed" "$INSTDIR\icon.ico"
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IShellLink} r0 ""
  ${If} $0 P<> 0
    ${IUnknown::QueryInterface} $0 '("${IID_IPersistFile}",.r1)'
    ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}",.r2)'
    ${If} $1 P<> 0
    ${AndIf} $2 P<> 0
      ${IPersistFile::Load} $1 '("${SHORTCUT}",2)'  ; to read and write
      System::Call '*(&w64 "${TASKBAR_ID}")p.r3'
      System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID})p.r4'
      System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},,p r3)p.r5'
      ${IPropertyStore::SetValue} $2 '($4,$5)'
      ${IPropertyStore::Commit} $2 ""
      ${IPersistFile::Save} $1 '("${SHORTCUT}",1)'
      System::Free $3
      System::Free $4
      System::Free $5
      ${IUnknown::Release} $2 ""
      ${IUnknown::Release} $1 ""
    ${EndIf}
    ${IUnknown::Release} $0 ""
  ${EndIf}
FunctionEnd

Section
  ; An upgrade or a removal deletes that folder whole, so it must be ours.
  ${IfNot} ${FileExists} "$INSTDIR\python\user_path.py"
    ${If} ${FileExists} "$INSTDIR\python\*.*"
      !insertmacro Refuse "$INSTDIR holds another program. Choose an empty folder."
    ${EndIf}
  ${EndIf}
  !insertmacro RequireClosed
  RMDir /r "$INSTDIR\python"  ; an earlier version's modules

  ClearErrors
  SetOutPath "$INSTDIR\python"
  File user_path.py
  ${If} ${Errors}
    !insertmacro Refuse "$INSTDIR cannot be written to. Choose a folder of your own."
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${PROGRAM}/*"
  WriteUninstaller "$INSTDIR\uninstall.exe"

  WriteRegStr HKCU "${LISTING}" DisplayName "${NAME}"
  WriteRegStr HKCU "${LISTING}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${LISTING}" DisplayIcon "$INSTDIR\icon.ico"
  WriteRegStr HKCU "${LISTING}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${LISTING}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${LISTING}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${LISTING}" NoModify 1
  WriteRegDWORD HKCU "${LISTING}" NoRepair 1
  SectionGetSize 0 $0
  WriteRegDWORD HKCU "${LISTING}" EstimatedSize $0

  WriteRegStr HKCU "${CLASSES}\.bms" "" "${FILE_TYPE}"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}" "" "${NAME} experiment"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\DefaultIcon" "" "$INSTDIR\icon.ico"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open" FriendlyAppName "${NAME}"
  WriteRegStr HKCU "${CLASSES}\${FILE_TYPE}\shell\open\command" "" \
    '"${PYTHONW}" -m gui.windowed "%1"'
  ${RefreshShellIcons}
  Call MakeShortcut
  !insertmacro ChangePath add

  DetailPrint "Compiling the engine for this processor. It takes a minute or two."
  SetDetailsPrint listonly
  nsExec::ExecToLog '"${PYTHON}" -c "import gui.app"'  ; Python compiles what it first imports
  Pop $0
  nsExec::ExecToLog '"$INSTDIR\bin\boltzmann-studio.exe" prepare'
  Pop $0
  SetDetailsPrint both
  ${If} $0 != 0
    SetDetailsView show
    MessageBox MB_OK|MB_ICONEXCLAMATION \
      "${NAME} is installed, but compiling its engine failed. It will try again when it starts." \
      /SD IDOK
    SetErrorLevel 3
  ${EndIf}
SectionEnd

Section Uninstall
  !insertmacro RequireClosed
  !insertmacro ChangePath remove
  Delete "${SHORTCUT}"
  ReadRegStr $0 HKCU "${CLASSES}\.bms" ""
  ${If} $0 == "${FILE_TYPE}"
    DeleteRegValue HKCU "${CLASSES}\.bms" ""
    DeleteRegKey /ifempty HKCU "${CLASSES}\.bms"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${FILE_TYPE}"
  DeleteRegKey HKCU "${LISTING}"
  ${RefreshShellIcons}

  ; Only what we put there: RMDir without /r leaves a folder that holds anything else.
  RMDir /r "$INSTDIR\python"
  Delete "$INSTDIR\bin\boltzmann-studio.exe"
  RMDir "$INSTDIR\bin"
  Delete "$INSTDIR\icon.ico"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR"
  RMDir /r "${CACHE_PARENT}\Cache"
  RMDir "${CACHE_PARENT}"
  RMDir "${USER_FOLDER}"
SectionEnd
