package session

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

// pidFile makes the test binary play a server, which writes its process id there.
const pidFile = "REPPROF_TEST_PID_FILE"

func TestMain(m *testing.M) {
	if path := os.Getenv(pidFile); path != "" {
		os.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), 0o666)
		time.Sleep(time.Minute)
		return
	}
	m.Run()
}

func TestABatchFilesServerEndsWithIt(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	batch, path := filepath.Join(dir, "playtest.bat"), filepath.Join(dir, "pid")
	if err := os.WriteFile(batch, []byte("@\""+self+"\"\r\n"), 0o777); err != nil {
		t.Fatal(err)
	}
	// The RemoveAll that cleans up a TempDir cannot delete files under Wine 8.
	defer os.Remove(filepath.Dir(dir))
	defer os.Remove(dir)
	defer os.Remove(batch)
	defer os.Remove(path)
	t.Setenv(pidFile, path)
	ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
	defer stop()
	ended := make(chan error)
	go func() {
		_, err := RunCommand(ctx, exec.Command("cmd", "/c", batch))
		stop()
		ended <- err
	}()
	pid := 0
	for ; pid == 0 && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		text, _ := os.ReadFile(path)
		pid, _ = strconv.Atoi(string(text))
	}
	server, openErr := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(pid))
	stop()
	if err := <-ended; err != nil || openErr != nil {
		t.Fatalf("the command: %v; its server: %v", err, openErr)
	}
	defer windows.CloseHandle(server)
	if event, _ := windows.WaitForSingleObject(server, 10_000); event != windows.WAIT_OBJECT_0 {
		windows.TerminateProcess(server, 1)
		t.Error("the server lives on")
	}
}
