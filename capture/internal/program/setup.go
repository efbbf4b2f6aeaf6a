package program

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The programs that can capture for us.
const (
	Dumpcap = "dumpcap"
	tcpdump = "tcpdump"
)

// The interface names that mean the same on every system.
const (
	AnyInterface      = "any"
	loopbackInterface = "lo"
)

// RelayAdvice ends each error that a user without rights cannot get around.
const RelayAdvice = "Or use the relay, which needs no privileges: --listen 127.0.0.1:7778 --upstream 127.0.0.1:7777, " +
	"and have the clients connect to port 7778"

// find returns the path of the program that was asked for, or else of the
// first that is installed. Wireshark's installers leave dumpcap off the PATH.
func find(asked, system string) (string, error) {
	candidates := []string{Dumpcap, tcpdump}
	if asked != "" {
		candidates = []string{asked}
	}
	for _, name := range candidates {
		places := []string{name}
		switch {
		case name == Dumpcap && system == "windows":
			places = append(places, filepath.Join(os.Getenv("ProgramFiles"), "Wireshark", "dumpcap.exe"))
		case name == Dumpcap && system == "darwin":
			places = append(places, "/Applications/Wireshark.app/Contents/MacOS/dumpcap")
		}
		for _, place := range places {
			if path, err := exec.LookPath(place); err == nil {
				return path, nil
			}
		}
	}
	cure := "Install Wireshark (https://www.wireshark.org), which has dumpcap, or install tcpdump."
	if system == "windows" {
		cure = "Install Wireshark (https://www.wireshark.org), which has dumpcap, and let its installer add Npcap."
	}
	return "", fmt.Errorf("capturing on an interface needs %s, which was not found.\n%s\n%s", strings.Join(candidates, " or "), cure, RelayAdvice)
}

// arguments asks for whole packets, a large buffer and no delay, and leaves
// the interface out of promiscuous mode.
func arguments(path string, opts Options, system string) []string {
	name, filter := opts.Name, "udp"
	if opts.Port != 0 {
		// Only the first fragment has the ports.
		filter = fmt.Sprintf("udp port %d or (ip proto 17 and ip[6:2] & 0x1fff != 0) or (ip6 and ip6[6] = 44)", opts.Port)
	}
	if name == loopbackInterface && system == "windows" {
		name = `\Device\NPF_Loopback`
	} else if name == loopbackInterface && system != "linux" {
		name = "lo0"
	}
	if !strings.Contains(strings.ToLower(filepath.Base(path)), Dumpcap) {
		return []string{"-i", name, "-p", "-n", "-s", "0", "-B", "32768", "--immediate-mode", "-U", "-w", "-", filter}
	}
	// Before the first -i, these hold for every interface.
	args := []string{"-q", "-p", "-s", "0", "-B", "32", "-f", filter, "-w", "-"}
	names := []string{name}
	if name == AnyInterface && system != "linux" {
		list, _ := exec.Command(path, "-D").Output() // the capture itself will say what is wrong
		names = everyInterface(string(list))
	}
	for _, name := range names {
		args = append(args, "-i", name)
	}
	return args
}

var listedInterface = regexp.MustCompile(`(?m)^\d+\. (\S+)`)

// everyInterface stands in for "any" with the list that dumpcap -D prints.
func everyInterface(list string) []string {
	var names []string
	for _, m := range listedInterface.FindAllStringSubmatch(list, -1) {
		names = append(names, m[1])
	}
	if len(names) == 0 || slices.Contains(names, AnyInterface) {
		return []string{AnyInterface}
	}
	return names
}

// NoRight says how to get the right to capture, for a program or else for this one.
func NoRight(name, system, program string) error {
	if program == "" {
		program, _ = os.Executable()
	}
	cure := fmt.Sprintf("Run with sudo, or grant the right once: sudo setcap cap_net_raw+ep %q\n"+
		"A container needs --cap-add NET_RAW.", program)
	switch system {
	case "windows":
		cure = "Install Npcap (https://npcap.com). If it was restricted to administrators, run this from an administrator's terminal."
	case "darwin":
		cure = "Run with sudo, or install ChmodBPF from Wireshark's disk image and log in again."
	}
	return fmt.Errorf("no permission to capture on %s.\n%s\n%s", name, cure, RelayAdvice)
}
