package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var noticeFile = regexp.MustCompile(`(?i)^(licen[sc]e|notice|copying|patents)`)

// notices gathers the licences of everything that is built into the target's binary.
func (t target) notices(root string) ([]byte, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}"
	list, err := command(root, t.env(), "go", "list", "-deps", "-f", format, program)
	if err != nil {
		return nil, err
	}
	goRoot, err := command(root, nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	parts := strings.Split(list, "\n")
	slices.Sort(parts)
	parts = append(slices.Compact(parts), "The Go standard library\t"+goRoot, "Apache ECharts\t"+filepath.Join(root, "internal", "echarts"))
	notices := bytes.NewBufferString("repprof contains the software below, under these terms.\n")
	for _, part := range parts {
		if name, dir, ok := strings.Cut(part, "\t"); ok {
			if err := appendNotices(notices, name, dir); err != nil {
				return nil, err
			}
		}
	}
	return notices.Bytes(), nil
}

func appendNotices(notices *bytes.Buffer, name, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	before := notices.Len()
	for _, entry := range entries {
		if entry.IsDir() || !noticeFile.MatchString(entry.Name()) {
			continue
		}
		text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(notices, "\n%s\n%s: %s\n\n%s", strings.Repeat("=", 78), name, entry.Name(), text)
	}
	if notices.Len() == before {
		return fmt.Errorf("%s has no licence file in %s", name, dir)
	}
	return nil
}
