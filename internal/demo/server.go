// Package demo holds the stand-ins that let assent run with no account anywhere: a scripted
// model, an invented forecast, a geocoder that knows a few towns, and a sample calendar, shop
// and list of providers.
//
// All but the samples are served over HTTP on 127.0.0.1, in the real services' formats,
// so the real clients run against them.
package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/assent/assent/agent"
	"github.com/assent/assent/schemas"
)

const (
	// ModelName is the stand-in model's name.
	ModelName = "demo-stand-in"
	// FirstMessage is the request that the sample calendar and forecast are made for.
	FirstMessage = "Find 30 minutes for a walk tomorrow after 4 p.m., when I'm free and it's dry."
)

// The sample profile, as its values are written.
const (
	Timezone  = "Asia/Dubai"
	Latitude  = "25.2048"
	Longitude = "55.2708"
)

const (
	modelPath     = "/v1"
	forecastPath  = "/v1/forecast"
	geocodingPath = "/v1/search"
)

// Profile returns the sample user's profile.
func Profile() agent.Profile {
	return agent.Profile{schemas.ProfileTimezone: Timezone, schemas.ProfileLatitude: Latitude, schemas.ProfileLongitude: Longitude}
}

// Options configures the stand-ins. The zero Options is ready to use.
type Options struct {
	// Zone is where the forecast's days begin and end. The default is [Timezone].
	Zone *time.Location
	// Now is the forecast's clock. The default is time.Now. The model has no clock: it reads
	// the date from each message.
	Now func() time.Time
	// WordDelay is the model's pause before each word.
	WordDelay time.Duration
}

// Server serves the stand-ins.
type Server struct {
	http    *http.Server
	url     string
	stopped chan struct{}
}

// Start serves the stand-ins on a free port of 127.0.0.1, until Close.
func Start(options Options) (*Server, error) {
	weather, err := newWeather(options)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("start the demo's stand-ins: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("POST "+modelPath+"/chat/completions", model{wordDelay: options.WordDelay})
	routes.Handle("GET "+forecastPath, weather)
	routes.HandleFunc("GET "+geocodingPath, serveTowns)
	server := &Server{
		http:    &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second},
		url:     "http://" + listener.Addr().String(),
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(server.stopped)
		_ = server.http.Serve(listener) // It returns on Close; clients report any other end.
	}()
	return server, nil
}

// ModelURL is the base URL for an OpenAI client. Any API key will do.
func (s *Server) ModelURL() string { return s.url + modelPath }

// ForecastURL is the whole endpoint for an Open-Meteo client.
func (s *Server) ForecastURL() string { return s.url + forecastPath }

// GeocodingURL is the whole endpoint for an Open-Meteo geocoder.
func (s *Server) GeocodingURL() string { return s.url + geocodingPath }

// Close stops the server and cuts off any answer under way.
func (s *Server) Close() error {
	err := s.http.Close()
	<-s.stopped
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}
