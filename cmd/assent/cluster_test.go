package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"
	"time"

	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/starter"
)

// onTemporal gives the user a Temporal of their own, with keys, and returns its address.
func (u user) onTemporal() (user, string) {
	temporal, err := embedded.Open(u.t.Context(), u.t.TempDir(), embedded.Options{})
	must(u.t, err)
	u.t.Cleanup(func() { must(u.t, temporal.Close()) })
	return u.with("TEMPORAL_ADDRESS="+temporal.Address(), "ASSENT_KEYS="+starter.NewKey()), temporal.Address()
}

func TestWorkersNeedKeysAndOneDataFolder(t *testing.T) {
	t.Parallel()
	u, _ := newBankUser(t).withModel(says("Hello.")).onTemporal()
	for _, command := range [][]string{{"worker"}, {"serve", "--listen", "0"}, {"token"}} {
		u.with("ASSENT_KEYS=").run("", command...).exits(1, "ASSENT_KEYS")
	}
	u.with("ASSENT_NATS_URL=nats://me:hunter%zz@127.0.0.1:1").run("", "worker").exits(1, "NATS URL").prints(0, "hunter")

	first := u.with("ASSENT_FOLDER_ID=stateless").start("worker")
	first.expect("ready")
	u.run("", "worker", "--data", "other").exits(1, "another data folder", "ASSENT_FOLDER_ID")
	u.with("ASSENT_FOLDER_ID=stateless").run("Hi\n", "chat", "--data", "other").succeeds("Hello.")
	u.run("Hi\n", "chat", "--data", "other", "--no-worker").succeeds("Hello.")
	first.terminate()
	first.finish().exits(0)
	u.run("Hi\n", "chat", "--data", "other").succeeds("Hello.")
}

// newCertificate writes a self-signed certificate for the name to NAME.crt, and its key to NAME.key.
func (u user) newCertificate(name string) tls.Certificate {
	public, private, err := ed25519.GenerateKey(nil)
	must(u.t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(u.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(u.t, err)
	u.write(name+".crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})))
	u.write(name+".key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	certificate, err := tls.LoadX509KeyPair(u.path(name+".crt"), u.path(name+".key"))
	must(u.t, err)
	return certificate
}

// gateway stands before Temporal as a hosted one's does: it speaks TLS, and takes that API key
// or that client certificate.
func gateway(t *testing.T, temporal, apiKey string, own, client tls.Certificate) (address string) {
	quiet, plain := log.New(io.Discard, "", 0), new(http.Protocols)
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: temporal})
	proxy.Transport, proxy.ErrorLog = &http.Transport{Protocols: plain}, quiet
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey && len(r.TLS.VerifiedChains) == 0 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		// An answer that is all headers would be cut in two, so its status moves to the trailers.
		forward := *proxy
		forward.ModifyResponse = func(response *http.Response) error {
			for _, name := range []string{"Grpc-Status", "Grpc-Message", "Grpc-Status-Details-Bin"} {
				if value := response.Header.Get(name); value != "" {
					response.Header.Del(name)
					w.Header().Set(http.TrailerPrefix+name, value)
				}
			}
			return nil
		}
		forward.ServeHTTP(w, r)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, quiet
	server.TLS = &tls.Config{Certificates: []tls.Certificate{own}, ClientAuth: tls.VerifyClientCertIfGiven, ClientCAs: x509.NewCertPool()}
	server.TLS.ClientCAs.AddCert(client.Leaf)
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func TestTemporalBehindTLS(t *testing.T) {
	t.Parallel()
	const apiKey = "the-api-key"
	u, temporal := newBankUser(t).withModel(says("Over TLS.")).onTemporal()
	address := gateway(t, temporal, apiKey, u.newCertificate("temporal.test"), u.newCertificate("client.test"))
	u = u.with("TEMPORAL_ADDRESS="+address, "TEMPORAL_TLS_SERVER_NAME=temporal.test", "TEMPORAL_TLS_SERVER_CA_CERT_PATH=temporal.test.crt")

	u.with("TEMPORAL_API_KEY="+apiKey).run("Hi\n", "chat").succeeds("Over TLS.")
	u.with("TEMPORAL_TLS_CLIENT_CERT_PATH=client.test.crt", "TEMPORAL_TLS_CLIENT_KEY_PATH=client.test.key").run("", "trace").succeeds("Over TLS.")
	u.with("TEMPORAL_API_KEY=a-wrong-key").run("", "list").exits(1, address, "Unauthorized").prints(0, "a-wrong-key")
	u.with("TEMPORAL_API_KEY="+apiKey, "TEMPORAL_TLS_SERVER_CA_CERT_PATH=client.test.crt").run("", "list").exits(1, "certificate")
	u.with("TEMPORAL_TLS_SERVER_CA_CERT_PATH=absent.crt").run("", "list").exits(1, "TEMPORAL_", "absent.crt")
	u.with("TEMPORAL_API_KEY=" + apiKey).keeps(apiKey)
}
