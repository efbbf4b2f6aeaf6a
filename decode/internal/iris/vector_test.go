package iris

import (
	"strconv"
	"strings"
	"testing"

	"repprof/internal/bitio"
)

// fields writes "value:width" pairs, and quoted text as its bytes. # starts a comment.
func fields(t testing.TB, text string) *bitio.Writer {
	var w bitio.Writer
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for _, field := range strings.Fields(line) {
			if text, err := strconv.Unquote(field); err == nil {
				w.WriteBytes([]byte(text))
				continue
			}
			value, width, _ := strings.Cut(field, ":")
			v, err := strconv.ParseUint(value, 0, 64)
			n, widthErr := strconv.Atoi(width)
			if err != nil || widthErr != nil {
				t.Fatalf("bad field %q", field)
			}
			w.Uint(v, n)
		}
	}
	return &w
}

// The vectors are worked out field by field from the 5.6 layout, without the writer.
const (
	// 42 bits: two streams, replication alone, no changes, no debug flags, one batch.
	oneBatch = "1:5 0b10:2 0:1  0:2 1:16 0:16\n"

	creationVector = oneBatch + `
		0:1 1:3 0x0102:16 87:16 1:1 1:1       # 38: root 258, its size, has data, has exports
		0:3 1:1 1:1                           #  5: no end flags, state, creation
		1:1 2:2 0:3 0xCAFEF00D:32 1:1         # 39: delta baseline, factory, protocol, spawned
		0:1 0:1 1:1 0:3 7:8                   # 14: archetype 7
		0x5A5A5A5:27                          # 27: the state
		1:1 0:2 9:8 1:1 1:3 0:1 3:16 "Bob"    # 56: a name token
		0:1 1:1 0:1                           #  3: no more tokens; a reference, not by path
		1:1 0:3 7:8 1:1 0:1 1:1 0:2 1:8 1:1 1:1 0:1 13:16 "Default__Ox_C"  # 148
		1:1 0:3 5:8 1:1 0:1 1:1 0:2 2:8 1:1 1:1 0:1 8:16 "/Game/Ox" 0:1    # 109, with no outer
		0:1 1:1 1:1 0:3 5:8 0:1               # 15: no more references; load 5 first`

	callVector = oneBatch + `
		0:1 1:3 0x0102:16 126:16 1:1 0:1      # 38
		0:3 0:1 1:1 1:1 1:1                   #  7: no state; attachments, in both lists
		1:1 5:10 1:1                          # 12: index 5, with a blob
		0:1 1:1 47:24 0:2 3:4 12:4 0:3 0x2AA:10  # 49: a reliable RPC 3:12 with 10 bits of parameters
		0:1                                   #  1
		0:1 0:1 52:24 1:2 0:8 200:8 0:3 0x55:7   # 54: an unreliable RPC 0:200
		0:1                                   #  1`

	destroyVector = `1:5 0b10:2 0:1  0:2 2:16 1:16  # 42: a destroy and a batch
		1:3 0x0102:16 1:1                     # 20
		1:1 0:1                               #  2: a notice, not by path
		1:1 0:3 9:8 1:1 1:1 1:1 0:2 3:8 1:1 1:1 1:1 5:16 0x54:8 0x81:8 0x7C:8 0x72:8 0x31:8 0:1  # 85: "Tür1"
		0:3                                   #  3: factory`

	partsVector = oneBatch + `
		0:1 0:3 0:8 225:16 1:1 0:1            # 30: the connection's own queue
		0:1 1:1 1:1 1:1 0:1                   #  5: no state, attachments, huge, ordered
		1:1 0:10 1:1                          # 12
		1:1 1:7 1:1 0:2 40:8 1:1 0:1 1:8 1:1 2:7 1:1 0:1 38:8  # 47: part 40, the first of 2, of a huge object
		1:16 0:2 0:1 1:3 0x0102:16            # 38: one batch, of root 258
		1:1 0:1 1:1                           #  3
		1:1 1:7 1:1 0:2 41:8 0:1 0:1 88:8     # 29: part 41
		56:32 1:1 0:1 0:3 1:1 0:1 0x123456789ABC:49  # 88: size, flags and 49 bits of state
		0:1                                   #  1`
)

func TestVectors(t *testing.T) {
	newRig(t).send(fields(t, creationVector)).end().expect(map[string]int{
		"block_header": 42 + 38, "spawn": 39 + 14, "Ox_C.(state)": 5 + 27, "export": 56 + 3 + 148 + 109 + 15,
		"export /Game/Ox.Default__Ox_C": 148, "export /Game/Ox": 109, "actor Ox_C": 38 + 53 + 32 + 331,
	})
	for vector, want := range map[string]map[string]int{
		callVector:    {"Ox_C.#3:12": 47, "Ox_C.#0:200": 52, "block_header": 42 + 38 + 7 + 12 + 2 + 1 + 2 + 1},
		destroyVector: {"actor Ox_C": 20, "export Tür1": 85, "actor Tür1": 2 + 85 + 3, "export": 86, "block_header": 42 + 20 + 1 + 3},
		partsVector:   {"Ox_C.(state)": 5 + 49, "actor Ox_C": 47 + 38 + 29 + 88, "unattributed": 0},
	} {
		r := newRig(t).send(fields(t, creationVector))
		clear(r.bits)
		r.send(fields(t, vector)).end().expect(want)
	}
}

func TestAVectorThatIsCutOrLongerIsUnattributedWhole(t *testing.T) {
	for _, vector := range []string{creationVector, callVector, destroyVector, partsVector} {
		r, whole := newRig(t), fields(t, vector)
		for range settleAfter {
			r.send(fields(t, creationVector), fields(t, callVector), fields(t, destroyVector))
		}
		for size := 1; size <= whole.Len()+8; size++ {
			var cut bitio.Writer
			cut.Copy(whole.Padded(), 0, size)
			clear(r.bits)
			if got := r.send(&cut).bits["unattributed"]; size != whole.Len() && got != size {
				t.Errorf("at %d bits of %d:\n%v", size, whole.Len(), r)
			}
		}
		r.end()
	}
}
