// Command release builds repprof's archives for every system, with their checksums.
//
//	go run ./internal/release [-version v1.0.0] [-out dist]
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const program = "./cmd/repprof"

type target struct{ os, arch string }

var targets = []target{
	{"windows", "amd64"}, {"windows", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"linux", "amd64"}, {"linux", "arm64"},
}

func main() {
	version := flag.String("version", "", "the version to build; by default what git describes")
	out := flag.String("out", "dist", "the folder for the archives")
	flag.Parse()
	if err := release(".", *out, *version, targets); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

// release builds the module in root.
func release(root, out, version string, targets []target) error {
	if version == "" {
		described, _ := command(root, nil, "git", "describe", "--tags", "--always", "--dirty")
		version = cmp.Or(described, "devel")
	}
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, t := range targets {
		files, err := t.files(root, version)
		if err != nil {
			return err
		}
		folder := fmt.Sprintf("repprof_%s_%s_%s", version, t.os, t.arch)
		name, pack := folder+".tar.gz", writeTarGz
		if t.os == "windows" {
			name, pack = folder+".zip", writeZip
		}
		var archive bytes.Buffer
		if err := pack(&archive, folder, files); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), archive.Bytes(), 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), sums.Bytes(), 0o666)
}

func (t target) env() []string { return []string{"CGO_ENABLED=0", "GOOS=" + t.os, "GOARCH=" + t.arch} }

// files returns what the target's archive holds.
func (t target) files(root, version string) ([]file, error) {
	binary, err := t.build(root, version)
	if err != nil {
		return nil, err
	}
	notices, err := t.notices(root)
	if err != nil {
		return nil, err
	}
	files := []file{binary, {"NOTICES.txt", 0o644, notices}}
	docs, _ := fs.Glob(os.DirFS(root), "docs/*")
	for _, name := range append([]string{"README.md"}, docs...) {
		data, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			return nil, err
		}
		files = append(files, file{name, 0o644, data})
	}
	return files, nil
}

func (t target) build(root, version string) (file, error) {
	dir, err := os.MkdirTemp("", "repprof-release")
	if err != nil {
		return file{}, err
	}
	defer os.RemoveAll(dir)
	binary := file{name: "repprof", mode: 0o755}
	if t.os == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(dir, binary.name)
	if _, err := command(root, t.env(), "go", "build", "-trimpath", "-ldflags", "-s -w -X main.version="+version, "-o", path, program); err != nil {
		return file{}, err
	}
	binary.data, err = os.ReadFile(path)
	return binary, err
}

// command runs a program in dir, and returns what it printed.
func command(dir string, env []string, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes())
	}
	return strings.TrimSpace(string(out)), nil
}
