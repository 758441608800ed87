package codec

import (
	"context"
	"errors"

	commonpb "go.temporal.io/api/common/v1"
	failurepb "go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"

	"github.com/assent/assent/internal/keys"
)

// DataConverter returns the converter for clients, workers and replayers.
func (c *Codec) DataConverter() converter.DataConverter {
	return &dataConverter{
		DataConverter: converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), c),
		inWorkflow:    converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), taskFailing{c}),
	}
}

// FailureConverter returns a converter that encrypts error messages and stack traces too.
func (c *Codec) FailureConverter() converter.FailureConverter {
	options := temporal.DefaultFailureConverterOptions{DataConverter: c.DataConverter(), EncodeCommonAttributes: true}
	return failureConverter{temporal.NewDefaultFailureConverter(options)}
}

type failureConverter struct{ converter.FailureConverter }

// FailureToError works on a copy. The SDK decrypts in place, and would then record a local
// activity's failure in the clear.
func (f failureConverter) FailureToError(failure *failurepb.Failure) error {
	return f.FailureConverter.FailureToError(proto.CloneOf(failure))
}

type dataConverter struct {
	converter.DataConverter
	inWorkflow converter.DataConverter
}

func (d *dataConverter) WithContext(context.Context) converter.DataConverter { return d }

func (d *dataConverter) WithWorkflowContext(converter.WorkflowContext) converter.DataConverter {
	return d.inWorkflow
}

// taskFailing panics on a missing key. Given an error, the SDK would drop the signal or fail
// the whole workflow; a panic fails only the task, and a worker that has the key goes on.
type taskFailing struct{ *Codec }

func (t taskFailing) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	opened, err := t.Codec.Decode(payloads)
	if errors.Is(err, keys.ErrUnknown) {
		panic(err)
	}
	return opened, err
}
