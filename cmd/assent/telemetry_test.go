package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/assent/assent/internal/demo"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server"
)

func TestOneTraceFromTheRequestToTheProviders(t *testing.T) {
	for _, protocol := range []string{"http/protobuf", "grpc"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			const traceID, key = "0af7651916cd43dd8448eb211c80319c", "private-key"
			traces := newCollector(t, protocol)
			u := newUser(t).with("ASSENT_DEMO=true", "ASSENT_USER=private-user",
				"OTEL_EXPORTER_OTLP_ENDPOINT="+traces.url, "OTEL_EXPORTER_OTLP_PROTOCOL="+protocol, "OTEL_SERVICE_NAME=front-desk")
			serve := u.start("serve", "--listen", "0", "--metrics-listen", "0", "--log-format", "json")
			metrics := caller{t: t, url: serve.restOfLine("Metrics are at ")}
			api := caller{t: t, url: serve.restOfLine("Listening on "), token: u.token()}

			request := api.request(http.MethodPost, "/v1/conversations/"+key+"/messages?wait=true", message(demo.FirstMessage))
			request.Header.Set("traceparent", "00-"+traceID+"-b7ad6b7169203331-01")
			must(t, api.open(request).Body.Close())
			api.approve(key, api.pending(key))

			scraped := metrics.do(http.StatusOK, http.MethodGet, "", "")
			result{t: t, stdout: scraped}.exits(0, "assent_index_up 1\n", `assent_turns_total{outcome="completed"} 1`+"\n", `assent_writes_total{outcome="done"} 1`+"\n")
			api.do(http.StatusNotFound, http.MethodGet, "/metrics", "")
			serve.terminate()
			log := serve.wait().exits(0).stderr

			const root, chat = "POST /v1/conversations/{key}/messages", " > chat " + demo.ModelName
			const turn = root + " > invoke_agent"
			want := []string{
				root, turn, turn + " > approve", turn + chat, turn + chat, turn + chat + " > POST", turn + chat + " > POST",
				turn + " > execute_tool create_calendar_event", turn + " > execute_tool get_hourly_forecast", turn + " > execute_tool get_hourly_forecast > GET",
				turn + " > execute_tool list_calendar_events", turn + " > propose create_calendar_event",
			}
			got := traces.paths(traceID)
			// The two reads share one forecast, which either may fetch.
			if i := slices.Index(got, turn+" > execute_tool list_calendar_events > GET"); i >= 0 {
				got[i] = turn + " > execute_tool get_hourly_forecast > GET"
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("the trace is\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
			result{t: t, stdout: traces.all()}.exits(0, "front-desk", "gen_ai.usage.input_tokens")

			type record struct{ Msg, Conversation string }
			conversation := schemas.Identity{Owner: "private-user", Key: key}.WorkflowID()
			records := decodeLines[record](result{t: t, stdout: log})
			for _, event := range []string{"write_started", "write_reported", "receipt", "turn_ended"} {
				if !slices.Contains(records, record{event, conversation}) {
					t.Errorf("the log has no %s:\n%s", event, log)
				}
			}
			for _, private := range []string{"private-", "walk", "Walk", "latitude", api.token} {
				result{t: t, stdout: traces.all() + scraped + log}.prints(0, private)
			}
		})
	}
}

func (c caller) pending(key string) *server.Pending {
	c.t.Helper()
	return decodeLines[server.Conversation](result{t: c.t, stdout: c.do(http.StatusOK, http.MethodGet, "/v1/conversations/"+key, "")})[0].Pending
}

func TestTracingCanBeSwitchedOff(t *testing.T) {
	for setting, exports := range map[string]bool{"OTEL_TRACES_EXPORTER=otlp": true, "OTEL_TRACES_EXPORTER=none": false, "OTEL_SDK_DISABLED=TRUE": false} {
		t.Run(setting, func(t *testing.T) {
			t.Parallel()
			traces := newCollector(t, "http/protobuf")
			u := newUser(t).with("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+traces.url+"/v1/traces", setting)
			chat := u.run("hello\n", "chat", "--demo", "--json").succeeds(`"type":"turn_ended"`)
			if exported, carried := traces.all() != "", strings.Contains(chat.stdout, `"trace":`); exported != exports || carried != exports {
				t.Errorf("exported spans: %t; recorded a trace: %t; want %t", exported, carried, exports)
			}
		})
	}
}

func TestBadTelemetrySettingsNameTheirFix(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true", "ASSENT_LISTEN=0", "OTEL_EXPORTER_OTLP_ENDPOINT=http://127.0.0.1:1")
	for setting, fix := range map[string]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT=127.0.0.1:1": "starts with http://",
		"OTEL_EXPORTER_OTLP_PROTOCOL=http/json":   "use http/protobuf or grpc",
		"OTEL_TRACES_EXPORTER=zipkin":             "use otlp or none",
		"OTEL_RESOURCE_ATTRIBUTES=production":     "KEY=VALUE",
		"ASSENT_LOG_FORMAT=xml":                   "use text or json",
		"ASSENT_CODEC_ORIGIN=*":                   "no wildcard",
	} {
		name, _, _ := strings.Cut(setting, "=")
		u.with(setting).run("", "serve").exits(1, name, fix)
	}
}

func TestTheCodecEndpointIsOffUntilAskedFor(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("ASSENT_DEMO=true")
	reviewer := u.token("--role", "reviewer", "--tenant", "*")
	_, plain := u.serve()
	plain.as(reviewer).do(http.StatusNotFound, http.MethodPost, "/codec/decode", "{}")
	_, api := u.serve("--codec")
	api.as(reviewer).do(http.StatusOK, http.MethodPost, "/codec/decode", "{}")
}
