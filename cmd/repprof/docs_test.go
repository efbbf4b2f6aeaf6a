package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"repprof/internal/testenv"
)

var (
	shellWord = regexp.MustCompile(`"[^"]*"|\S+`)
	codeBlock = regexp.MustCompile("(?s)```(\\w*)\n(.*?)```")
)

// arguments returns those of the repprof in a shell line, or nil if there is none.
func arguments(line string) []string {
	var args []string
	found := false
	for _, word := range shellWord.FindAllString(line, -1) {
		switch {
		case !found:
			found = word == "repprof" || word == "./cmd/repprof" && strings.HasPrefix(line, "go run")
		case slices.Contains([]string{"|", "<", ">", "&", "&&", "#", `\`}, word):
			return args
		default:
			args = append(args, strings.Trim(word, `"`))
		}
	}
	return args
}

func leaves(cmd *cobra.Command) (all []*cobra.Command) {
	for _, child := range cmd.Commands() {
		if all = append(all, leaves(child)...); !child.HasSubCommands() {
			all = append(all, child)
		}
	}
	return all
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func freePort(t *testing.T) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	_, port, _ := net.SplitHostPort(socket.LocalAddr().String())
	return port
}

// runLines runs shell lines in dir, each port swapped for a free one.
func runLines(t *testing.T, dir string, lines []string) {
	ports := strings.NewReplacer("7777", freePort(t), "7778", freePort(t))
	for _, line := range lines {
		cmd := exec.Command("repprof", arguments(ports.Replace(line))...)
		var output strings.Builder
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
		if _, file, ok := strings.Cut(line, " < "); ok {
			cmd.Stdin = strings.NewReader(readText(t, filepath.Join(dir, file)))
		}
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		wait := func() {
			if err := cmd.Wait(); err != nil || output.Len() == 0 && !strings.Contains(line, "--out") {
				t.Errorf("%s: %v\n%s", line, err, &output)
			}
		}
		if strings.HasSuffix(line, "&") {
			defer wait()
		} else {
			wait()
		}
	}
}

// runnableLines returns the commands in a page's sh blocks. Those that need the
// reader's own game are in blocks with no language.
func runnableLines(t *testing.T, page string) (lines []string) {
	for _, block := range codeBlock.FindAllStringSubmatch(readText(t, page), -1) {
		for _, line := range strings.Split(block[2], "\n") {
			if block[1] == "sh" && arguments(line) != nil {
				lines = append(lines, line)
			}
		}
	}
	return lines
}

// TestDocumentedCommandsRun runs the README's sh blocks, then those of each page of
// the manual, and each command's examples up to the first that runs that command.
func TestDocumentedCommandsRun(t *testing.T) {
	t.Parallel()
	root, dir := testenv.Root(t), t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(filepath.Join(root, "testdata"))); err != nil {
		t.Fatal(err)
	}
	readme := runnableLines(t, filepath.Join(root, "README.md"))
	if len(readme) == 0 || readme[0] != "go run ./cmd/repprof demo" {
		t.Fatalf("the README's commands are %q", readme)
	}
	runLines(t, dir, readme)

	// The README's demo has run already, and its files serve every example.
	runInCopy := func(t *testing.T, lines []string) {
		copied := t.TempDir()
		if err := os.CopyFS(copied, os.DirFS(dir)); err != nil {
			t.Fatal(err)
		}
		runLines(t, copied, lines)
	}
	for _, page := range manual(t) {
		name, lines := filepath.Base(page), runnableLines(t, page)
		if name != "README.md" && len(lines) > 0 {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				runInCopy(t, lines)
			})
		}
	}

	for _, cmd := range leaves(new(app).rootCommand()) {
		t.Run(cmd.CommandPath(), func(t *testing.T) {
			t.Parallel()
			lines := strings.Split(cmd.Example, "\n")
			own := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), cmd.CommandPath()) })
			if own < 0 {
				t.Fatal("it has no example")
			}
			if cmd.Name() != "demo" {
				runInCopy(t, lines[:own+1])
			}
		})
	}
}

func manual(t *testing.T) []string {
	root := testenv.Root(t)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	return append(pages, filepath.Join(root, "README.md"))
}

func TestDocumentedFlagsExist(t *testing.T) {
	lines := strings.Split(new(app).rootCommand().Example, "\n")
	for _, cmd := range leaves(new(app).rootCommand()) {
		lines = append(lines, strings.Split(cmd.Example, "\n")...)
	}
	for _, page := range manual(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(readText(t, page), -1) {
			if block[1] == "" || block[1] == "sh" {
				lines = append(lines, strings.Split(block[2], "\n")...)
			}
		}
	}
	for _, line := range lines {
		args := arguments(line)
		if args == nil {
			continue
		}
		cmd, rest, err := new(app).rootCommand().Find(args)
		if err == nil {
			err = cmd.ParseFlags(rest)
		}
		if err != nil || cmd.HasSubCommands() {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestLinksOfTheManualLeadSomewhere(t *testing.T) {
	link, heading, notInAnchor := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)$`), regexp.MustCompile(`[^\w -]`)
	for _, page := range manual(t) {
		for _, m := range link.FindAllStringSubmatch(readText(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", filepath.Base(page), err)
			} else if m[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readText(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == m[2]
			}) {
				t.Errorf("%s: %s has no heading for #%s", filepath.Base(page), filepath.Base(target), m[2])
			}
		}
	}
}
