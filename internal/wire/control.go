package wire

// A MessageID is the first byte of a control message.
type MessageID uint8

// The control messages.
const (
	Hello               MessageID = 0
	Welcome             MessageID = 1
	Upgrade             MessageID = 2
	Challenge           MessageID = 3
	Netspeed            MessageID = 4
	Login               MessageID = 5
	Failure             MessageID = 6
	Join                MessageID = 9
	JoinSplit           MessageID = 10
	Skip                MessageID = 12
	Abort               MessageID = 13
	PCSwap              MessageID = 15
	ActorChannelFailure MessageID = 16
	DebugText           MessageID = 17
	NetGUIDAssign       MessageID = 18
	SecurityViolation   MessageID = 19
	GameSpecific        MessageID = 20
	EncryptionAck       MessageID = 21
	DestructionInfo     MessageID = 22
	CloseReason         MessageID = 23
	BeaconWelcome       MessageID = 25
	BeaconJoin          MessageID = 26
	BeaconAssignGUID    MessageID = 27
	BeaconNetGUIDAck    MessageID = 28
)
