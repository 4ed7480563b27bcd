package proc

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// execVariable makes the test binary a process that calls exec from a thread other than its first.
const execVariable = "BOTMUX_TEST_EXEC"

func init() {
	if os.Getenv(execVariable) == "" {
		return
	}
	runtime.LockOSThread() // this is the first thread, so the goroutine gets another
	failure := make(chan error)
	go func() { failure <- syscall.Exec("/bin/sh", []string{"sh", "-c", "echo replaced; read line"}, nil) }()
	panic(<-failure)
}

func TestAProcessIsAliveThroughAnExecFromAnyThread(t *testing.T) {
	for range 20 {
		child := exec.Command(os.Args[0])
		child.Env = []string{execVariable + "=1"}
		input, err := child.StdinPipe()
		check(t, err)
		output, err := child.StdoutPipe()
		check(t, err)
		check(t, child.Start())
		process, _ := Identify(child.Process.Pid)

		said := make(chan string, 1)
		go func() {
			line := make([]byte, 100)
			length, _ := output.Read(line) // an error leaves it empty
			said <- string(line[:length])
		}()
		seemedDead := false
		for len(said) == 0 {
			seemedDead = seemedDead || !process.Alive()
		}
		check(t, input.Close())
		if line := <-said; seemedDead || !strings.HasPrefix(line, "replaced") {
			t.Errorf("the process said %q, and seemed dead: %t", line, seemedDead)
		}

		for process.Alive() { // it ends as a zombie, since nobody has waited for it yet
			runtime.Gosched()
		}
		_ = child.Wait() // the shell fails, as it finds no line to read
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
