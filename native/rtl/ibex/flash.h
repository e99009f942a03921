// The flash of docs/accuracy.md, one cycle at a time. It shares no code with the simulator's
// model of it, which works out each delay in one step.
#pragma once

#include <cstdint>

class Flash {
public:
    // One of the processor's two buses, with a buffer for the last line that it read.
    struct Port {
        bool waiting = false;
        uint32_t wanted = 0, line = NONE;
    };
    Port code, data;

    Flash(unsigned wait_states, unsigned line_bytes, bool prefetches)
        : wait_states(wait_states), line_bytes(line_bytes), prefetches(prefetches)
    {
    }

    void request(Port &port, uint32_t address)
    {
        port.waiting = true;
        port.wanted = address / line_bytes;
    }

    // Does one cycle's work. A port that no longer waits gets its word in the next cycle.
    void tick()
    {
        answer();
        if (!filling) {
            if (data.waiting)
                begin(data.line, data.wanted);
            else if (code.waiting)
                begin(code.line, code.wanted);
            else if (prefetches && code.line != NONE && ahead != code.line + 1)
                begin(ahead, code.line + 1);
        }
        if (filling && waited++ == wait_states) {
            *filling = reading;
            filling = nullptr;
            answer();
        }
    }

private:
    static constexpr uint32_t NONE = UINT32_MAX;
    const unsigned wait_states, line_bytes;
    const bool prefetches;
    uint32_t ahead = NONE;        // the line in the prefetch buffer
    uint32_t *filling = nullptr;  // the buffer that the read in progress is for
    uint32_t reading = 0, waited = 0;

    void begin(uint32_t &buffer, uint32_t line)
    {
        buffer = NONE;
        filling = &buffer;
        reading = line;
        waited = 0;
    }

    void answer()
    {
        if (code.waiting && code.wanted == ahead)
            code.line = ahead;
        code.waiting &= code.wanted != code.line;
        data.waiting &= data.wanted != data.line;
    }
};
