package wire

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"unicode"

	"repprof/internal/bitio"
)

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

// OverflowFailure is what a Failure says when the reliable buffer overflows.
const OverflowFailure = "Outgoing reliable buffer overflow"

// A Message is one control message. Each kind of parameter is kept in order:
// Welcome's Strings are the map, the game mode and the redirect, and Hello's
// Numbers are the byte order, the checksum and the features.
type Message struct {
	ID      MessageID
	Numbers [3]uint64
	Strings [3]string
	NetID   UniqueNetID
}

// The letters of a message's layout.
const (
	paramByte     = 'b'
	paramWord     = 'w' // 32 bits
	paramQuad     = 'q' // 64 bits
	paramFeatures = 'f' // 16 bits, from VersionFeatures
	paramGUID     = 'g'
	paramObject   = 'o'
	paramString   = 's'
	paramNetID    = 'u'
)

var messages = map[MessageID]struct{ name, params string }{
	Hello:               {"Hello", "bwsf"},
	Welcome:             {"Welcome", "sss"},
	Upgrade:             {"Upgrade", "wf"},
	Challenge:           {"Challenge", "s"},
	Netspeed:            {"Netspeed", "w"},
	Login:               {"Login", "ssus"},
	Failure:             {"Failure", "s"},
	Join:                {"Join", ""},
	JoinSplit:           {"JoinSplit", "su"},
	Skip:                {"Skip", "qq"},
	Abort:               {"Abort", "qq"},
	PCSwap:              {"PCSwap", "w"},
	ActorChannelFailure: {"ActorChannelFailure", "w"},
	DebugText:           {"DebugText", "s"},
	NetGUIDAssign:       {"NetGUIDAssign", "gs"},
	SecurityViolation:   {"SecurityViolation", "s"},
	GameSpecific:        {"GameSpecific", "bs"},
	EncryptionAck:       {"EncryptionAck", ""},
	DestructionInfo:     {"DestructionInfo", "bo"},
	CloseReason:         {"CloseReason", "s"},
	BeaconWelcome:       {"BeaconWelcome", ""},
	BeaconJoin:          {"BeaconJoin", "su"},
	BeaconAssignGUID:    {"BeaconAssignGUID", "g"},
	BeaconNetGUIDAck:    {"BeaconNetGUIDAck", "s"},
}

var paramBits = map[rune]int{paramByte: 8, paramWord: 32, paramQuad: 64, paramFeatures: 16}

func (id MessageID) String() string {
	if m, ok := messages[id]; ok {
		return m.name
	}
	return fmt.Sprintf("message %d", uint8(id))
}

// Read overwrites m. A message has no length, so an unknown one is a failure.
func (m *Message) Read(r *bitio.Reader, d *Dialect) {
	*m = Message{ID: MessageID(r.Uint(8))}
	layout, ok := messages[m.ID]
	if !ok {
		r.Fail()
	}
	numbers, strings := m.Numbers[:0], m.Strings[:0]
	for _, param := range layout.params {
		switch {
		case param == paramString:
			strings = append(strings, ReadString(r))
		case param == paramNetID:
			m.NetID.Read(r)
		case param == paramGUID:
			numbers = append(numbers, r.Packed())
		case param == paramObject:
			numbers = append(numbers, ReadObject(r))
		case param != paramFeatures || d.NetVersion >= VersionFeatures:
			numbers = append(numbers, r.Wide(paramBits[param]))
		}
	}
}

// Write writes m.
func (m *Message) Write(w *bitio.Writer, d *Dialect) {
	w.Uint(uint64(m.ID), 8)
	numbers, strings := m.Numbers[:], m.Strings[:]
	for _, param := range messages[m.ID].params {
		switch {
		case param == paramString:
			WriteString(w, strings[0])
			strings = strings[1:]
		case param == paramNetID:
			m.NetID.Write(w)
		case param == paramGUID || param == paramObject:
			w.Packed(numbers[0])
			numbers = numbers[1:]
		case param != paramFeatures || d.NetVersion >= VersionFeatures:
			w.Uint(numbers[0], paramBits[param])
			numbers = numbers[1:]
		}
	}
}

// Checksum is the network version that a handshake and Hello carry.
func Checksum(project, version string, changelist, netVersion, gameVersion int) uint32 {
	engine, game := "EngineNetworkVersion", "GameNetworkVersion"
	if netVersion < versionLongLabels {
		engine, game = "EngineNetVer", "GameNetVer"
	}
	text := fmt.Sprintf("%s %s, NetCL: %d, %s: %d, %s: %d", project, version, changelist, engine, netVersion, game, gameVersion)
	var utf32 []byte
	for _, c := range text {
		utf32 = binary.LittleEndian.AppendUint32(utf32, uint32(unicode.ToLower(c)))
	}
	return crc32.ChecksumIEEE(utf32)
}
