// Systemd boots a real systemd in qemu, and has the program in ./guest try the Debian package there.
// The machine is emulated in software and has no network device. Its disk is the one that
// make-image builds, and what a run writes to it is thrown away. make systemd-test runs this.
package main

import (
	"bufio"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	// patience is for a guest that hangs. It is long, since a busy machine slows the guest down.
	patience = time.Hour
	// passed is the guest's last line if all went well.
	passed = "PASS"
)

func main() {
	image := flag.String("image", "", "the directory that make-image has filled")
	claude := flag.String("claude", "", "the real Claude Code, for Linux on amd64")
	packages := flag.String("packages", "", "the directory that has the .debs of versions 1.0.0 and 1.0.1")
	flag.Parse()
	if *image == "" || *claude == "" || *packages == "" {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*image, *claude, *packages); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(image, claude, packages string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	scratch, err := os.MkdirTemp("", "botmux-systemd")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is temporary

	testDisk, err := makeTestDisk(ctx, scratch, claude, packages)
	if err != nil {
		return err
	}
	console := filepath.Join(packages, "console.log")
	began := time.Now()
	if err := boot(ctx, image, testDisk, console); err != nil {
		return fmt.Errorf("%w; the guest's console is in %s", errors.Join(err, ctx.Err()), console)
	}
	fmt.Printf("It took %s.\n", time.Since(began).Round(time.Second))
	return nil
}

// makeTestDisk makes the disk that the guest mounts at /opt/test.
func makeTestDisk(ctx context.Context, scratch, claude, packages string) (string, error) {
	files, disk := filepath.Join(scratch, "files"), filepath.Join(scratch, "disk")
	if err := os.Mkdir(files, 0o755); err != nil {
		return "", err
	}
	for _, argv := range [][]string{
		{"go", "build", "-o", filepath.Join(files, "run"), "github.com/botmux/botmux/e2e/systemd/guest"},
		{"cp", "-L", claude, filepath.Join(files, "claude")},
		{"cp", filepath.Join(packages, "botmux_1.0.0_amd64.deb"), filepath.Join(files, "old.deb")},
		{"cp", filepath.Join(packages, "botmux_1.0.1_amd64.deb"), filepath.Join(files, "new.deb")},
		{"chmod", "-R", "a+rX", files},
		{"/sbin/mke2fs", "-q", "-t", "ext4", "-d", files, disk, "1G"},
	} {
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS=linux", "GOARCH=amd64")
		if out, err := cmd.CombinedOutput(); err != nil {
			return "", fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	return disk, nil
}

// boot runs the guest until it powers off, and prints what its test reports on the second serial port.
func boot(ctx context.Context, image, testDisk, console string) error {
	qemu := exec.CommandContext(ctx, "qemu-system-x86_64",
		"-accel", "tcg", "-cpu", "max", "-m", "4096", "-nic", "none", "-display", "none", "-monitor", "none",
		// While the guest computes, its clock counts instructions. So a slow host breaks no deadline in there.
		"-icount", "shift=0",
		"-kernel", filepath.Join(image, "vmlinuz"), "-initrd", filepath.Join(image, "initrd"),
		"-append", "root=/dev/vda rw console=ttyS0",
		"-drive", "format=raw,if=virtio,snapshot=on,file="+filepath.Join(image, "disk"),
		"-drive", "format=raw,if=virtio,readonly=on,file="+testDisk,
		"-serial", "file:"+console, "-serial", "stdio",
	)
	qemu.Stderr = os.Stderr
	report, err := qemu.StdoutPipe()
	if err != nil {
		return err
	}
	if err := qemu.Start(); err != nil {
		return err
	}
	last := relay(report)
	if err := qemu.Wait(); err != nil {
		return fmt.Errorf("qemu: %w", err)
	}
	if last != passed {
		return errors.New("the test failed")
	}
	return nil
}

// relay prints each line of a report, and returns the last.
func relay(report io.Reader) (last string) {
	for lines := bufio.NewScanner(report); lines.Scan(); {
		last = strings.TrimSpace(lines.Text())
		fmt.Println(lines.Text())
	}
	return last
}
