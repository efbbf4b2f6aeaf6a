package frames

import (
	"bytes"
	"fmt"
)

const convertWithWireshark = "save it as pcapng in Wireshark"

// foreign lists what people mistake for a capture, by its first four bytes or fewer.
var foreign = []struct{ magic, what, cure string }{
	{"BZh", "compressed with bzip2", "decompress it first"},
	{"\xfd7zX", "compressed with xz", "decompress it first"},
	{"PK\x03\x04", "a zip archive", "unpack it first"},
	{"7z\xbc\xaf", "a 7z archive", "unpack it first"},
	{"GMBU", "a Network Monitor capture", convertWithWireshark},
	{"snoo", "a snoop capture", convertWithWireshark},
	{"\xff\xfe", "UTF-16 text", "the > and | of Windows PowerShell do that to a capture, so use cmd.exe or PowerShell 7.4"},
}

// notCapture returns ErrNotCapture, with what the content is if that is known.
func notCapture(head []byte) error {
	for _, f := range foreign {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return fmt.Errorf("%w: it is %s; %s", ErrNotCapture, f.what, f.cure)
		}
	}
	return ErrNotCapture
}
