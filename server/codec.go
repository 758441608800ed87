package server

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"

	commonpb "go.temporal.io/api/common/v1"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/assent/assent/internal/codec"
	"github.com/assent/assent/schemas"
	"github.com/assent/assent/server/auth"
)

// AllTenants is the tenant of the reviewers who may use the codec endpoint. A payload does not
// say whose it is, so whoever can decode one can decode those of every tenant.
const AllTenants = "*"

// Codec configures the endpoint through which Temporal's UI and CLI read payloads. It serves
// only reviewers of [AllTenants], and it never encodes: whoever can seal a payload can speak in
// any conversation.
type Codec struct {
	// Origins are those of Temporal's UI, such as "https://temporal.example.com". No other page
	// may call the endpoint.
	Origins []string
}

// The limits of one request to the endpoint. Temporal's largest message is 4 MiB, before base64.
const (
	maxSealedBytes = 8 << 20
	maxOpenedBytes = 64 << 20
)

type decoder struct {
	auth   auth.Authenticator
	sealer *codec.Codec
}

// withCodec puts the endpoint beside the site, and so outside its rate limit: Temporal's tools
// send a request for each event of a history.
func (s *server) withCodec(site http.Handler) (http.Handler, error) {
	sealer, err := codec.New(s.Client.Link().Keys)
	if err != nil {
		return nil, err
	}
	endpoint, err := allowOrigins(s.Codec.Origins, decoder{auth: s.Auth, sealer: sealer})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.Handle("/codec/", endpoint)
	mux.Handle("/", site)
	return mux, nil
}

func (d decoder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	opened, problem := d.decode(w, r)
	if problem != nil {
		problem.ServeHTTP(w, r)
		return
	}
	body, _ := protojson.Marshal(opened) // Whatever was unmarshalled marshals.
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // The caller has gone.
}

func (d decoder) decode(w http.ResponseWriter, r *http.Request) (*commonpb.Payloads, *Problem) {
	caller, err := auth.FromRequest(d.auth, r)
	switch {
	case err != nil:
		return nil, unauthenticated(w, err)
	case caller.Role != auth.Reviewer || caller.Tenant != AllTenants:
		return nil, newProblem(http.StatusForbidden, schemas.CodeForbidden,
			"This endpoint reads every tenant's payloads, so it needs a reviewer of the tenant *: `assent token --user ID --role reviewer --tenant '*'`.")
	case r.Method != http.MethodPost || r.URL.Path != "/codec/decode":
		return nil, newProblem(http.StatusNotFound, codeNoSuchPath, "There is only POST /codec/decode. Nothing is encoded here, since that would let a caller speak in any conversation.")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxSealedBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, tooManyPayloads(maxSealedBytes)
	}
	payloads := &commonpb.Payloads{}
	if err != nil || protojson.Unmarshal(body, payloads) != nil {
		return nil, newProblem(http.StatusBadRequest, schemas.CodeInvalidInput, `The body is not Temporal's {"payloads": [...]}.`)
	}
	return payloads, d.open(payloads.GetPayloads())
}

// signedToken matches a JWT, wherever it is: a tool may have quoted its confirmation.
var signedToken = regexp.MustCompile(`eyJ[\w-]+\.eyJ[\w-]+\.[\w-]+`)

// open works in place. Payloads that are not sealed, such as search attributes, stay as they are.
func (d decoder) open(payloads []*commonpb.Payload) *Problem {
	size := 0
	for i, payload := range payloads {
		if !codec.Sealed(payload) {
			continue
		}
		opened, err := d.sealer.Decode(payloads[i : i+1])
		if err != nil {
			return newProblem(http.StatusUnprocessableEntity, schemas.CodeInvalidInput, fmt.Sprintf("Payload %d cannot be read: %v.", i+1, err))
		}
		if size += len(opened[0].GetData()); size > maxOpenedBytes {
			return tooManyPayloads(maxOpenedBytes)
		}
		payloads[i] = opened[0]
		payloads[i].Data = signedToken.ReplaceAllLiteral(opened[0].GetData(), []byte("[token removed]"))
	}
	return nil
}

func tooManyPayloads(limit int) *Problem {
	return newProblem(http.StatusRequestEntityTooLarge, schemas.CodeTooLarge, fmt.Sprintf("The payloads come to over %d MiB. Send fewer at once.", limit>>20))
}
