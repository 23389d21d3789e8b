package deploy

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"golang.org/x/crypto/bcrypt"
	core "k8s.io/api/core/v1"
)

// hadoopConf writes into a folder the conf of a cluster that has no jobs.
func hadoopConf(t *testing.T, folder string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"apps":null,"jobs":null}`)
	}))
	t.Cleanup(server.Close)
	for file, key := range map[string]string{
		"yarn-site.xml": "yarn.resourcemanager.webapp.address", "mapred-site.xml": "mapreduce.jobhistory.webapp.address",
	} {
		write(t, filepath.Join(folder, file),
			fmt.Sprintf("<configuration><property><name>%s</name><value>%s</value></property></configuration>", key, server.Listener.Addr()))
	}
	return folder
}

// existing fills a folder as the site's own ConfigMap or Secret would.
func existing(t *testing.T, name, folder string) {
	switch name {
	case "hadoop-conf":
		hadoopConf(t, folder)
	case "kerberos":
		write(t, folder+"/krb5.conf", "[libdefaults]\ndefault_realm = EXAMPLE.COM\n[realms]\nEXAMPLE.COM = {\nkdc = "+freeAddress()+"\n}\n")
	case "diag-keytab":
		keys := keytab.New()
		if err := keys.AddEntry("diag", "EXAMPLE.COM", "password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96); err != nil {
			t.Fatal(err)
		}
		write(t, folder+"/diag.keytab", string(must(keys.Marshal())))
	case "site-ca":
		server := httptest.NewTLSServer(nil)
		defer server.Close()
		write(t, folder+"/ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	case "diag-web":
		write(t, folder+"/web.yaml", "basic_auth_users:\n  viewer: "+string(must(bcrypt.GenerateFromPassword([]byte("password"), bcrypt.MinCost))))
	default:
		t.Fatalf("the pod mounts %s, which neither the chart nor the site has", name)
	}
}

// start does the kubelet's part, with the mounts under a folder and the port on loopback. It waits until the probes pass.
func (o objects) start(t *testing.T, pod core.PodSpec) (address string) {
	c, root, address := pod.Containers[0], t.TempDir(), freeAddress()
	moves := []string{fmt.Sprint("=:", c.Ports[0].ContainerPort), "=" + address}
	for _, mount := range c.VolumeMounts {
		moves = append(moves, mount.MountPath, root+mount.MountPath)
	}
	moved := strings.NewReplacer(moves...).Replace
	for _, mount := range c.VolumeMounts {
		folder := root + mount.MountPath
		if err := os.MkdirAll(filepath.Dir(folder), 0o700); err != nil {
			t.Fatal(err)
		}
		switch v := pod.Volumes[slices.IndexFunc(pod.Volumes, func(v core.Volume) bool { return v.Name == mount.Name })]; {
		case v.HostPath != nil:
			must(run("ln", "-s", v.HostPath.Path, folder))
		case v.Secret != nil:
			existing(t, v.Secret.SecretName, folder)
		case v.ConfigMap == nil:
			must(run("mkdir", folder))
		case o["ConfigMap/"+v.ConfigMap.Name] == nil:
			existing(t, v.ConfigMap.Name, folder)
		default:
			for file, text := range o["ConfigMap/"+v.ConfigMap.Name].(*core.ConfigMap).Data {
				write(t, filepath.Join(folder, file), moved(text))
			}
		}
	}
	var env, args []string
	for _, variable := range c.Env {
		env = append(env, variable.Name+"="+moved(variable.Value))
	}
	for _, arg := range c.Args {
		args = append(args, moved(arg))
	}
	if !slices.Contains(args, "--listen="+address) {
		t.Fatalf("%v does not listen on the container's port", c.Args)
	}
	serve(t, address, env, args...)
	for _, probe := range []*core.Probe{c.StartupProbe, c.LivenessProbe, c.ReadinessProbe} {
		if probe != nil && probe.HTTPGet != nil {
			expect(t, "http://"+address+probe.HTTPGet.Path, http.StatusOK)
		}
	}
	return address
}

func TestTheOpenAgentStarts(t *testing.T) {
	o := render(t, "diag", minimal)
	address := o.start(t, o.agent().Spec)
	if metrics := expect(t, "http://"+address+"/metrics", http.StatusOK); !strings.Contains(metrics, `cluster="production"`) {
		t.Errorf("the metrics lack the cluster:\n%s", metrics)
	}
	if args := o.agent().Spec.Containers[0].Args; !slices.Contains(args, "--allow-anonymous") {
		t.Errorf("beyond loopback, the agent would refuse %v", args)
	}
}

func TestTheSecuredAgentStarts(t *testing.T) {
	o := render(t, "diag", full)
	address := o.start(t, o.agent().Spec)
	expect(t, "http://"+address+"/", http.StatusUnauthorized)
	metrics := expect(t, "http://viewer:password@"+address+"/metrics", http.StatusOK)
	if !strings.Contains(metrics, `cluster="production"`) || !strings.Contains(metrics, `cluster="test: 2"`) {
		t.Errorf("the metrics lack a cluster:\n%s", metrics)
	}
	if args := o.agent().Spec.Containers[0].Args; slices.Contains(args, "--allow-anonymous") {
		t.Errorf("a web config without passwords would go unnoticed with %v", args)
	}
}

func TestTheSamplerStarts(t *testing.T) {
	o := render(t, "diag", full)
	address := o.start(t, o.node().Spec)
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(200 * time.Millisecond) {
		if metrics := expect(t, "http://"+address+"/metrics", http.StatusOK); strings.Contains(metrics, "\ndiag_node_cpu_user_ratio ") {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("the host is not sampled:\n%s", metrics)
		}
	}
}
