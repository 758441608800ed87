package tests

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/api/proxy"
	"go.temporal.io/sdk/converter"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/internal/embedded"
	"github.com/assent/assent/server"
	"github.com/assent/assent/server/auth"
)

const temporalUI = "https://temporal.example.com"

// serveCodec returns a reviewer of all tenants, whose rate limit a history would exceed.
func (r *rig) serveCodec() caller {
	return r.serve(func(config *server.Config) {
		config.Codec, config.RequestsPerMinute = &server.Codec{Origins: []string{"HTTPS://Temporal.example.com:443/namespaces"}}, 1
	}).as(auth.Principal{Tenant: server.AllTenants, ID: "auditor", Role: auth.Reviewer})
}

// codec sends a request such as "POST /decode". Headers come in pairs.
func (c caller) codec(status int, line, body string, headers ...string) (string, http.Header) {
	c.r.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(c.r.ctx, method, c.url+"/codec"+path, strings.NewReader(body)))
	request.Header.Set("Authorization", "Bearer "+c.token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		c.r.t.Fatal(err)
	}
	defer response.Body.Close()
	equal(c.r.t, "the status of "+line, response.StatusCode, status)
	return string(must(io.ReadAll(response.Body))), response.Header
}

func (r *rig) seal(text string) *commonpb.Payload {
	return must(r.client.Link().History.Converter.ToPayload(text))
}

func payloadsJSON(payloads ...*commonpb.Payload) string {
	return string(must(protojson.Marshal(&commonpb.Payloads{Payloads: payloads})))
}

func TestOnlyAReviewerOfAllTenantsDecodesAndNobodyEncodes(t *testing.T) {
	r := newRig(t)
	reviewer, plain := r.serveCodec(), must(converter.GetDefaultDataConverter().ToPayload("indexed"))
	body := payloadsJSON(r.seal("hello"), plain)
	answer, _ := reviewer.codec(http.StatusOK, "POST /decode", body)
	var opened commonpb.Payloads
	equal(t, "decoding the answer", protojson.Unmarshal([]byte(answer), &opened), nil)
	equal(t, "payloads", converter.GetDefaultDataConverter().ToStrings(&opened), []string{`"hello"`, `"indexed"`})

	reviewer.codec(http.StatusNotFound, "POST /encode", payloadsJSON(plain))
	reviewer.codec(http.StatusUnauthorized, "POST /decode", body, "Authorization", "")
	for _, other := range []auth.Principal{
		{Tenant: "acme", Role: auth.Reviewer}, {Tenant: "", Role: auth.Reviewer},
		{Tenant: "*", Role: auth.User}, {Tenant: "*", Role: auth.Supervisor}, {Tenant: "*", Role: auth.Operator}, {Tenant: "*", Role: auth.Service},
	} {
		other.ID = "someone"
		reviewer.as(other).codec(http.StatusForbidden, "POST /decode", body)
	}
}

func TestTheCodecAnswersOnlyTemporalsUI(t *testing.T) {
	reviewer := newRig(t).serveCodec()
	_, preflight := reviewer.codec(http.StatusNoContent, "OPTIONS /decode", "", "Origin", temporalUI, "Authorization", "")
	equal(t, "allowed headers", preflight.Get("Access-Control-Allow-Headers"), "Authorization, Authorization-Extras, Content-Type, X-Namespace")
	_, allowed := reviewer.codec(http.StatusOK, "POST /decode", "{}", "Origin", temporalUI, "Sec-Fetch-Site", "same-site", "Authorization", "", "Cookie", auth.CookieName+"="+reviewer.token)
	equal(t, "allowed origins", []string{preflight.Get("Access-Control-Allow-Origin"), allowed.Get("Access-Control-Allow-Origin")}, []string{temporalUI, temporalUI})
	_, refused := reviewer.codec(http.StatusForbidden, "POST /decode", "{}", "Origin", temporalUI+".example.org")
	equal(t, "another origin", refused.Get("Access-Control-Allow-Origin"), "")
}

func TestTheCodecRefusesBadPayloads(t *testing.T) {
	r := newRig(t)
	reviewer, altered, large := r.serveCodec(), r.seal("hello"), r.seal(strings.Repeat("a", 33<<20))
	altered.Data[len(altered.Data)-1]++
	reviewer.codec(http.StatusUnprocessableEntity, "POST /decode", payloadsJSON(altered))
	reviewer.codec(http.StatusBadRequest, "POST /decode", `{"payloads":`)
	reviewer.codec(http.StatusRequestEntityTooLarge, "POST /decode", strings.Repeat(" ", 8<<20)+"{}")
	reviewer.codec(http.StatusRequestEntityTooLarge, "POST /decode", payloadsJSON(large, large))
}

// quotingRefund makes a write whose provider repeats the confirmation in its result.
func quotingRefund(t *testing.T) (r *rig, signature string) {
	b := &bank{}
	refund := b.refund(0)
	pay := refund.Execute
	refund.Execute = func(ctx context.Context, op agent.Operation, a refundArguments) (payment, error) {
		a.Customer = "confirmed by " + a.Token
		return pay(ctx, op, a)
	}
	r = newRig(t, refunder(refund))
	r.approve(r.propose())
	token := b.paid()[0].Customer
	return r, token[strings.LastIndexByte(token, '.'):]
}

func wantTextAndNoToken(t *testing.T, shown, signature string) {
	t.Helper()
	for text, want := range map[string]bool{"Please do it.": true, "Refunded 500 cents": true, "confirmed by [token removed]": true, signature: false} {
		equal(t, "showing "+text, strings.Contains(shown, text), want)
	}
}

func TestTheCodecShowsAHistoryAndNoToken(t *testing.T) {
	r, signature := quotingRefund(t)
	reviewer := r.serveCodec()
	remote := converter.NewRemotePayloadCodec(converter.RemotePayloadCodecOptions{Endpoint: reviewer.url + "/codec", ModifyRequest: func(request *http.Request) error {
		request.Header.Set("Authorization", "Bearer "+reviewer.token)
		return nil
	}})
	var shown []byte
	err := proxy.VisitPayloads(r.ctx, r.history(""), proxy.VisitPayloadsOptions{Visitor: func(_ *proxy.VisitPayloadsContext, sealed []*commonpb.Payload) ([]*commonpb.Payload, error) {
		opened, err := remote.Decode(sealed)
		for _, payload := range opened {
			shown = append(shown, payload.GetData()...)
		}
		return opened, err
	}})
	equal(t, "decoding", err, nil)
	wantTextAndNoToken(t, string(shown), signature)
}

func TestTemporalsCLIReadsThroughTheCodecAndCannotSpeak(t *testing.T) {
	if _, err := exec.LookPath("temporal"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs the temporal program on PATH")
	}
	r, signature := quotingRefund(t)
	reviewer := r.serveCodec()
	temporal := func(args ...string) (string, error) {
		command := exec.CommandContext(r.ctx, "temporal", append(args, "--workflow-id", r.WorkflowID(), "--address", serverAddress, "--namespace", embedded.Namespace,
			"--codec-endpoint", reviewer.url+"/codec", "--codec-auth", "Bearer "+reviewer.token)...)
		command.Env = []string{"HOME=" + t.TempDir()}
		output, err := command.CombinedOutput()
		return string(output), err
	}
	shown, err := temporal("workflow", "show", "--detailed")
	equal(t, "showing: "+shown, err, nil)
	wantTextAndNoToken(t, shown, signature)
	if said, err := temporal("workflow", "signal", "--name", "input", "--input", `{"kind":"cancel"}`); err == nil || !strings.Contains(said, "Nothing is encoded here") {
		t.Errorf("signalling gave %v: %s", err, said)
	}
}
