package capture

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func annotated(t testing.TB, file []byte, name string) ([]byte, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, file, 0o666); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	err := Annotate(&out, name, path, func(frame int64) string { return fmt.Sprint("frame ", frame, ".") })
	return out.Bytes(), err
}

func TestAnnotatingKeepsEveryDatagramAndItsNumber(t *testing.T) {
	for order, l := range map[string]layout{"little": little, "big": big} {
		files := formats(l)
		files["simple"] = join(l.section(), l.device(1), l.block(0xbad, zeros(8)), l.block(3, l.words(uint32(len(gameEther))), gameEther))
		for name, file := range files {
			out, err := annotated(t, file, "out.pcapng")
			if err != nil {
				t.Fatalf("%s/%s: %v", order, name, err)
			}
			got, want := onlyGame(t, out), onlyGame(t, file)
			if !reflect.DeepEqual(got, want) || !bytes.Contains(out, fmt.Append(nil, "frame ", want.Frame, ".")) {
				t.Errorf("%s/%s: got %+v, want %+v and its comment", order, name, got, want)
			}
			if name == "other blocks" && !bytes.Contains(out, []byte("a comment")) {
				t.Errorf("%s: the comment that it had is gone", order)
			}
		}
	}
}

func TestAnnotatingLeavesOutAFrameThatIsCutOff(t *testing.T) {
	out, err := annotated(t, append(pcapOf(1, gameEther), 1, 2, 3), "out.pcapng")
	if err != nil {
		t.Fatal(err)
	}
	onlyGame(t, out)
}

func TestAnnotatingCompressesByName(t *testing.T) {
	out, err := annotated(t, pcapOf(1, gameEther), "out.pcapng.gz")
	if err != nil || !bytes.HasPrefix(out, []byte{0x1f, 0x8b}) {
		t.Fatalf("%x, %v", out, err)
	}
	onlyGame(t, out)
}

func TestAnnotatingRefusesDamage(t *testing.T) {
	_, err := annotated(t, join(little.section(), little.packet(3, 0, gameEther)), "out.pcapng")
	if err == nil || !strings.Contains(err.Error(), "interface 3") {
		t.Error(err)
	}
}

// FuzzAnnotate holds that a file which can be read keeps its frames.
func FuzzAnnotate(f *testing.F) {
	for _, file := range formats(big) {
		if len(file) < 1000 {
			f.Add(file)
		}
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		out, err := annotated(t, file, "out.pcapng")
		_, want, wantErr := tryBytes(file)
		if wantErr != nil {
			return
		}
		_, got, gotErr := tryBytes(out)
		if err != nil || want.Frames > 0 && (gotErr != nil || got.Frames != want.Frames) {
			t.Errorf("%d frames became %d: %v, %v", want.Frames, got.Frames, err, gotErr)
		}
	})
}
