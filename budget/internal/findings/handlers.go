package findings

import (
	"fmt"
	"strings"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	encryptionOff = "capture a test session with net.AllowEncryption=0 on both ends"
	giveKey       = "Pass the game's key with --key-file, or " + encryptionOff + "."
	checkKeys     = "Check that the key file is from this session and has every player's key, each written before the server uses it."
	checkDamage   = "Look for what changes packets between the game and the capture. If the game changes keys during a connection, add the later ones to the key file."
	oodleOff      = "Capture with bEnableOodle=false under [OodleNetworkHandlerComponent] in DefaultEngine.ini on both ends, or profile a replay made with demorec."
	whatRemains   = "What remains is sizes, rates and the handshake."
)

// whyHidden says which packet handler makes connections unreadable, and what to do
// about it. It is empty if no packet looked like a handler's.
func whyHidden(h *profile.Handlers, cause string) (why, cure string) {
	locked := h.NoKeyPackets + h.WrongKeyPackets
	switch looks := "The packets show encryption, which looks like " + h.Encryption; {
	case cause == "compression" && h.CompressedPackets > 0:
		why = fmt.Sprintf("The packets show Oodle compression, which repprof cannot undo: %s took %s, and %s before compression.",
			units.Plural(h.CompressedPackets, "packet"), units.Size(h.CompressedBits), units.Size(h.UncompressedBits))
		cure = oodleOff
	case cause != "encryption" || locked+h.DamagedPackets == 0:
		return "", ""
	case h.Encryption == "DTLS":
		why, cure = looks+". repprof does not decrypt DTLS, even with a key.", "To read them, "+encryptionOff+"."
	case h.DamagedPackets > locked:
		why, cure = damaged(h.DamagedPackets), checkDamage
	case h.WrongKeyPackets > 0:
		why, cure = looks+", and none of the keys fits.", checkKeys
	default:
		why, cure = looks+", and no key was given.", giveKey
	}
	return why + " " + whatRemains, cure
}

func damaged(n int64) string {
	return fmt.Sprintf("%s %s not decrypt with the key that opens the connection's others, and %s probably damaged.",
		units.Plural(n, "packet"), verb(n, "does", "do"), verb(n, "is", "are"))
}

// handlerGaps describes the packets that a handler hid on connections that are otherwise
// read, and returns how many they are. Gaps.BrokenPackets counts them too.
func (j *judge) handlerGaps() (packets int64, fault, cure string) {
	var faults, cures []string
	add := func(n int64, fault, cure string) {
		if n > 0 && packets < j.Gaps.BrokenPackets {
			packets, faults, cures = packets+n, append(faults, fault), append(cures, cure)
		}
	}
	h, stayed := &j.Handlers, func(n int64) string { return units.Plural(n, "packet") + " stayed " }
	add(h.DamagedPackets, damaged(h.DamagedPackets), checkDamage)
	// The others cannot be told from those of an unreadable connection, which has its own finding.
	if j.Gaps.UnreadableConnections == 0 {
		add(h.WrongKeyPackets, stayed(h.WrongKeyPackets)+"encrypted, since the key file had no key that fits at the time.", checkKeys)
		add(h.NoKeyPackets, stayed(h.NoKeyPackets)+"encrypted, since no key was given.", giveKey)
		add(h.CompressedPackets, stayed(h.CompressedPackets)+"compressed, since repprof cannot undo Oodle.", oodleOff)
	}
	return packets, strings.Join(faults, " "), strings.Join(cures, " ")
}
