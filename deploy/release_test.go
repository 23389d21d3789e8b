// Package deploy tests the release and the Helm chart. It is a module of its own to keep Kubernetes out of diag's.
package deploy

import (
	"bytes"
	"debug/elf"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

const version = "0.0.0-test"

// release holds this machine's files of a release, and installed is its .deb, unpacked.
var release, installed string

func TestMain(m *testing.M) {
	release = must(os.MkdirTemp("", "release"))
	defer os.RemoveAll(release)
	installed = filepath.Join(release, "root")
	// Untrimmed, the build reuses what the other tests compiled.
	must(run("env", "GOFLAGS=-trimpath=false", "OUT="+release, "./release", version, "linux/"+runtime.GOARCH))
	must(run("dpkg-deb", "--extract", built("*.deb"), installed))
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func built(pattern string) string { return must(filepath.Glob(filepath.Join(release, pattern)))[0] }

func read(path string) string { return string(must(os.ReadFile(path))) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// run returns a program's output, or an error with all that it printed.
func run(program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %v: %w\n%s%s", program, args, err, out, &stderr)
	}
	return string(out), nil
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// serve runs the released binary until the test ends, when SIGTERM must stop it cleanly. It returns once the address answers.
func serve(t *testing.T, address string, env []string, args ...string) {
	t.Helper()
	command := exec.Command(filepath.Join(installed, "usr/bin/diag"), args...)
	command.Env, command.Dir, command.Stderr = append([]string{}, env...), "/", t.Output()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		if err := command.Wait(); err != nil {
			t.Errorf("diag %v: %v", args, err)
		}
	})
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// expect waits for a reply with a status, and returns its body.
func expect(t *testing.T, url string, status int) string {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(100 * time.Millisecond) {
		reply := must(http.Get(url)) //nolint:bodyclose // closed below, which the linter cannot see through must
		body := string(must(io.ReadAll(reply.Body)))
		reply.Body.Close()
		if reply.StatusCode == status {
			return body
		} else if time.Now().After(deadline) {
			t.Fatalf("%s: %s, want %d: %s", url, reply.Status, status, body)
		}
	}
}

func TestTheArchiveHoldsAStaticBinaryOfItsVersion(t *testing.T) {
	folder := t.TempDir()
	must(run("tar", "--extract", "--strip-components=1", "--directory", folder, "--file", built("*.tar.gz")))
	diag := filepath.Join(folder, "diag")
	if got := must(run(diag, "version")); !strings.HasPrefix(got, "diag "+version+" ") {
		t.Errorf("diag version prints %q", got)
	}
	binary := must(elf.Open(diag))
	defer binary.Close()
	if binary.Section(".interp") != nil {
		t.Error("the binary is linked dynamically")
	}
	must(run("env", "--chdir", release, "sha256sum", "--check", "SHA256SUMS"))
}

func TestThePackageHoldsWhatItsFilesReferTo(t *testing.T) {
	_, boards, _ := strings.Cut(read("../dashboards/provisioning/dashboards/diag.yaml"), "path: ")
	for _, path := range []string{
		strings.TrimSpace(boards) + "/overview.json", "usr/share/diag/dashboards/alerts.yaml", "usr/share/doc/diag/docs/operate.md",
		"usr/share/bash-completion/completions/diag", "usr/share/zsh/vendor-completions/_diag", "usr/share/fish/vendor_completions.d/diag.fish",
	} {
		if read(filepath.Join(installed, path)) == "" {
			t.Errorf("%s is empty", path)
		}
	}
	kept := must(run("dpkg-deb", "--info", built("*.deb"), "conffiles"))
	for _, name := range []string{"config.yaml", "agent.env", "node.env"} {
		if !strings.Contains(kept, "/etc/diag/"+name) {
			t.Errorf("an upgrade would overwrite %s", name)
		}
	}
}

func TestUnits(t *testing.T) {
	for _, service := range []string{"agent", "node"} {
		name := "diag-" + service + ".service"
		unit := filepath.Join(t.TempDir(), name)
		write(t, unit, strings.ReplaceAll(read(filepath.Join(installed, "usr/lib/systemd/system", name)), "=/usr/bin/", "="+installed+"/usr/bin/"))
		// An unknown directive is only a warning.
		if out, err := exec.Command("systemd-analyze", "verify", unit).CombinedOutput(); err != nil || bytes.Contains(out, []byte(name)) {
			t.Errorf("%s: %v: %s", name, err, out)
		}
		if _, err := run("systemd-analyze", "security", "--offline=true", "--threshold=25", unit); err != nil {
			t.Error(err)
		}
	}
}

func TestTheAgentStartsWithTheSampleConfig(t *testing.T) {
	address := freeAddress()
	env := []string{"DIAG_DATA_DIR=" + t.TempDir(), "DIAG_LISTEN=" + address, "DIAG_HADOOP_CONF=" + hadoopConf(t, t.TempDir())}
	serve(t, address, env, "agent", "--config", filepath.Join(installed, "etc/diag/config.yaml"))
	if metrics := expect(t, "http://"+address+"/metrics", http.StatusOK); !strings.Contains(metrics, `diag_build_info{version="`+version+`"} 1`) {
		t.Errorf("the metrics lack the version:\n%s", metrics)
	}
}
