package browsertest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"golang.org/x/net/websocket"

	"repprof/internal/testenv"
)

// firefoxPrefs keep the browser from looking up any host.
const firefoxPrefs = `user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("focusmanager.testmode", true);
user_pref("fission.autostart", false);
`

// A Firefox is one tab of headless Firefox, driven over WebDriver BiDi. An error on
// its console fails the test.
type Firefox struct {
	t       testing.TB
	socket  *websocket.Conn
	context string
	lastID  int
}

type object = map[string]any

// StartFirefox opens an empty page, which closes with the test.
func StartFirefox(t testing.TB) *Firefox {
	t.Helper()
	const origin = "http://localhost"
	program, dir := testenv.Program(t, "firefox-esr", "firefox"), t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err == nil {
		defer log.Close()
		err = os.WriteFile(filepath.Join(dir, "user.js"), []byte(firefoxPrefs), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(program, "--headless", "--no-remote", "--profile", dir, "--remote-debugging-port", "0", "--remote-allow-origins", origin)
	cmd.Env, cmd.Stderr = append(os.Environ(), "HOME="+dir), log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	f := &Firefox{t: t}
	t.Cleanup(func() {
		limit := time.AfterFunc(patience, func() { cmd.Process.Kill() })
		defer limit.Stop()
		if f.socket == nil || websocket.JSON.Send(f.socket, object{"id": 0, "method": "browser.close", "params": object{}}) != nil {
			cmd.Process.Kill()
		}
		cmd.Wait()
	})
	f.socket, err = websocket.Dial(awaitSocket(t, log.Name())+"/session", "", origin)
	if err != nil {
		t.Fatalf("cannot reach Firefox: %v", err)
	}
	f.call("session.new", object{"capabilities": object{}}, nil)
	f.call("session.subscribe", object{"events": []string{"log.entryAdded"}}, nil)
	// In the first tab the address bar keeps the focus.
	var tab struct{ Context string }
	f.call("browsingContext.create", object{"type": "tab"}, &tab)
	f.context = tab.Context
	return f
}

func awaitSocket(t testing.TB, log string) string {
	t.Helper()
	listening := regexp.MustCompile(`listening on (ws://\S+)\n`)
	var said []byte
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		said, _ = os.ReadFile(log)
		if found := listening.FindSubmatch(said); found != nil {
			return string(found[1])
		}
	}
	t.Fatalf("Firefox did not start:\n%s", said)
	return ""
}

func (f *Firefox) call(method string, params object, result any) {
	f.t.Helper()
	f.lastID++
	f.socket.SetDeadline(time.Now().Add(patience))
	err := websocket.JSON.Send(f.socket, object{"id": f.lastID, "method": method, "params": params})
	for err == nil {
		var reply struct {
			ID            int
			Type, Message string
			Result        json.RawMessage
			Params        struct{ Level, Text string }
		}
		err = websocket.JSON.Receive(f.socket, &reply)
		switch {
		case err != nil:
		case reply.Params.Level == "error":
			f.t.Errorf("Firefox's console: %s", reply.Params.Text)
		case reply.Type == "error":
			f.t.Fatalf("%s: %s", method, reply.Message)
		case reply.ID == f.lastID:
			if result == nil || json.Unmarshal(reply.Result, result) == nil {
				return
			}
			err = fmt.Errorf("an odd answer: %s", reply.Result)
		}
	}
	f.t.Fatalf("%s: %v", method, err)
}

// Open loads a URL.
func (f *Firefox) Open(address string) {
	f.t.Helper()
	f.call("browsingContext.navigate", object{"context": f.context, "url": address, "wait": "complete"}, nil)
}

// Text returns the value of a JavaScript expression, or of its promise, which must be a string.
func (f *Firefox) Text(expression string) string {
	f.t.Helper()
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails struct{ Text string }
	}
	f.call("script.evaluate", object{"expression": expression, "target": object{"context": f.context}, "awaitPromise": true}, &reply)
	if thrown := reply.ExceptionDetails.Text; thrown != "" {
		f.t.Fatalf("%s: %s", expression, thrown)
	}
	return reply.Result.Value
}

// Drag moves the mouse from one place to another with its button down.
func (f *Firefox) Drag(x1, y1, x2, y2 float64) {
	f.t.Helper()
	f.call("input.performActions", object{"context": f.context, "actions": []object{{"type": "pointer", "id": "mouse", "actions": []object{
		{"type": "pointerMove", "x": int(x1), "y": int(y1)}, {"type": "pointerDown", "button": 0},
		{"type": "pointerMove", "x": int(x2), "y": int(y2)}, {"type": "pointerUp", "button": 0},
	}}}}, nil)
}

// Type presses keys. A tab or a carriage return is that key.
func (f *Firefox) Type(keys string) {
	f.t.Helper()
	var presses []object
	for _, key := range keys {
		if named, is := map[rune]rune{'\t': '\ue004', '\r': '\ue006'}[key]; is {
			key = named
		}
		presses = append(presses, object{"type": "keyDown", "value": string(key)}, object{"type": "keyUp", "value": string(key)})
	}
	f.call("input.performActions", object{"context": f.context, "actions": []object{{"type": "key", "id": "keyboard", "actions": presses}}}, nil)
}
