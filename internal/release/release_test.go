package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"strings"
	"testing"

	"repprof/internal/testenv"
)

func TestNoticesCoverWhatIsBuiltIn(t *testing.T) {
	notices, err := target{"windows", "amd64"}.notices(testenv.Root(t))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{
		"Apache ECharts: NOTICE": true, "Apache ECharts: LICENSE-d3": true, "github.com/spf13/cobra v": true,
		"github.com/inconshreveable/mousetrap v": true, "chromedp": false,
	} {
		if strings.Contains(string(notices), name) != want {
			t.Errorf("the notices should name %q: %v", name, want)
		}
	}
}

func TestArchivesKeepTheProgramRunnable(t *testing.T) {
	files := []file{{"repprof", 0o755, []byte("program")}}
	var zipped, tarred bytes.Buffer
	if err := writeZip(&zipped, "v1", files); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	if err != nil {
		t.Fatal(err)
	}
	if data, err := fs.ReadFile(archive, "v1/repprof"); string(data) != "program" {
		t.Errorf("the zip holds %q, %v", data, err)
	}

	if err := writeTarGz(&tarred, "v1", files); err != nil {
		t.Fatal(err)
	}
	plain, err := gzip.NewReader(&tarred)
	if err != nil {
		t.Fatal(err)
	}
	entries := tar.NewReader(plain)
	header, err := entries.Next()
	if err != nil {
		t.Fatal(err)
	}
	if data, _ := io.ReadAll(entries); header.Name != "v1/repprof" || header.Mode != 0o755 || string(data) != "program" {
		t.Errorf("the tar holds %+v, %q", header, data)
	}
}
