# Pointers that are more than an object reference, and paths.
version: 1

structs:
  # TScriptInterface
  ScriptInterface:
    net_serialize: true
    members: [{name: Object, type: object, since: 20}]
  # TSoftObjectPtr and TSoftClassPtr. Assets and null go by path.
  SoftObjectPtr:
    net_serialize: true
    members:
      - {name: Path, type: string, until: 28}
      - {name: bByPath, type: bool, since: 29}
      - {name: Path, type: string, when: bByPath, since: 29}
      - {name: Object, type: object, unless: bByPath, since: 29}
  # TFieldPath. A plain property has one name, and null none.
  FieldPath:
    net_serialize: true
    members:
      - {name: Path, type: "list<name, int32>"}
      - {name: Owner, type: object}
  # A delegate takes a handle, and sends nothing.
  Delegate: {net_serialize: true, members: []}
  InstancedStruct:
    since: 5.0
    net_serialize: true
    members:
      - {name: bValid, type: bool}
      - {name: Value, type: instanced, when: bValid}

  # These have no serializer, so each member has a handle.
  TopLevelAssetPath:
    since: 5.1
    members: [{name: PackageName, type: name}, {name: AssetName, type: name}]
  SoftObjectPath: &path
    members:
      - {name: AssetPathName, type: name, until: 5.0}
      - {name: AssetPath, type: TopLevelAssetPath, since: 5.1}
      - {name: SubPathString, type: string}
  SoftClassPath: *path
