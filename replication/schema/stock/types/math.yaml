# Maths, colours and time. A real is a float in Unreal 4, and a double in Unreal 5.
version: 1

structs:
  # W is not sent: it is what makes the length 1.
  Quat: &quat
    net_serialize: true
    members: [{name: X, type: real}, {name: Y, type: real}, {name: Z, type: real}]
  # Also Vector2d, since names ignore case.
  Vector2D:
    net_serialize: true
    members: [{name: X, type: real}, {name: Y, type: real}]
  Plane:
    net_serialize: true
    members: [{name: X, type: int16}, {name: Y, type: int16}, {name: Z, type: int16}, {name: W, type: int16}]
  Vector3d: {<<: *quat, since: 5.0}
  Quat4d: {<<: *quat, since: 5.0}
  # The widths of these three are assumed.
  Vector3f: &floats
    since: 5.0
    net_serialize: true
    members: [{name: X, type: float}, {name: Y, type: float}, {name: Z, type: float}]
  Quat4f: *floats
  Vector2f:
    since: 5.0
    net_serialize: true
    members: [{name: X, type: float}, {name: Y, type: float}]
  DateTime: &ticks
    net_serialize: true
    members: [{name: Ticks, type: int64}]
  Timespan: *ticks

  # These have no serializer, so each member has a handle.
  Transform:
    members:
      - {name: Rotation, type: Quat}
      - {name: Translation, type: Vector}
      - {name: Scale3D, type: Vector}
  Vector4:
    members: [{name: X, type: real}, {name: Y, type: real}, {name: Z, type: real}, {name: W, type: real}]
  Box:
    members:
      - {name: Min, type: Vector}
      - {name: Max, type: Vector}
      - {name: IsValid, type: uint8, until: 5.5}  # when it became a bool is not known
      - {name: IsValid, type: bool, since: 5.6}
  Color:
    members: [{name: B, type: uint8}, {name: G, type: uint8}, {name: R, type: uint8}, {name: A, type: uint8}]
  LinearColor:
    members: [{name: R, type: float}, {name: G, type: float}, {name: B, type: float}, {name: A, type: float}]

  # What a serializer writes when it streams a rotator or a transform with <<.
  RawRotator:
    net_serialize: true
    members: [{name: Pitch, type: real}, {name: Yaw, type: real}, {name: Roll, type: real}]
  RawTransform:
    net_serialize: true
    members:
      - {name: Rotation, type: real, count: 4}
      - {name: Translation, type: Vector}
      - {name: Scale3D, type: Vector}
