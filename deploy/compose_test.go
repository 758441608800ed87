// Package deploy_test checks docker-compose.yml as far as that can be done without a Docker engine.
package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/assent/assent/internal/keys"
)

type service struct {
	Image       string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
}

// project copies what Compose reads to a folder with no .env.
func project(t *testing.T) (dir string) {
	if _, err := exec.LookPath("docker-compose"); err != nil && os.Getenv("CI") != "" {
		t.Fatal("CI must install docker-compose")
	} else if err != nil {
		t.Skip("docker-compose is not installed; conda-forge has it")
	}
	dir = t.TempDir()
	if output, err := run(t, "..", "cp", "-R", "docker-compose.yml", "Dockerfile", "deploy", dir); err != nil {
		t.Fatal(err, output)
	}
	return dir
}

func run(t *testing.T, dir, program string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "DOCKER_HOST=tcp://127.0.0.1:1"}
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestComposeNeedsSecretsAndExposesNothing(t *testing.T) {
	dir := project(t)
	if output, err := run(t, dir, "docker-compose", "config"); err == nil || !strings.Contains(output, "new-env.sh") {
		t.Errorf("with no secrets: %v\n%s", err, output)
	}
	script := filepath.Join(dir, "deploy", "new-env.sh")
	if output, err := run(t, dir, script); err != nil {
		t.Fatal(err, output)
	}
	if _, err := run(t, dir, script); err == nil {
		t.Error("the secrets were replaced")
	}

	output, err := run(t, dir, "docker-compose", "config", "--format", "json")
	var config struct{ Services map[string]service }
	if err != nil || json.Unmarshal([]byte(output), &config) != nil {
		t.Fatal(err, output)
	}
	if _, err := keys.Parse([]string{config.Services["worker"].Environment["ASSENT_KEYS"]}); err != nil {
		t.Error(err)
	}
	pinned := regexp.MustCompile(`:\d+\.\d+`)
	for name, s := range config.Services {
		if s.Image != "" && !pinned.MatchString(s.Image) {
			t.Errorf("%s has the image %s, with no version", name, s.Image)
		}
		if s.Image != "" && name != "schema" && len(s.Healthcheck.Test) == 0 {
			t.Errorf("%s has no health check", name)
		}
		for _, port := range s.Ports {
			if port.HostIP != "127.0.0.1" {
				t.Errorf("%s publishes a port on %q", name, port.HostIP)
			}
		}
	}
}
