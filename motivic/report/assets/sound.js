// Hearing an occurrence, on a plucked tone made in the browser.

const MOST_PLAYED_NOTES = 3000;
const HARMONICS = [0, 1, 0.42, 0.2, 0.1, 0.05, 0.02];

let audio;
let playing;

function stopPlaying() {
  if (!playing) return;
  const { tones, output, whenDone } = playing;
  playing = undefined;
  output.disconnect();
  for (const tone of tones) tone.stop();
  whenDone();
}

function play(occurrence, crotchetsAMinute, whenDone) {
  audio ??= new AudioContext();
  audio.resume();
  const output = new DynamicsCompressorNode(audio);
  output.connect(audio.destination);
  const periodicWave = new PeriodicWave(audio, { imag: HARMONICS });
  const [opening, seconds] = [audio.currentTime + 0.06, 60 / crotchetsAMinute];

  const tones = occurrence.rows.slice(0, MOST_PLAYED_NOTES).map((row) => {
    const start = opening + (data.onset[row] - occurrence.start) * seconds;
    const end = start + Math.max(data.duration[row] * seconds, 0.05);
    const frequency = 440 * 2 ** ((data.pitch[row] - 69) / 12);
    const tone = new OscillatorNode(audio, { frequency, periodicWave });
    const envelope = new GainNode(audio, { gain: 0 });
    envelope.gain.setTargetAtTime(0.25, start, 0.003);
    envelope.gain.setTargetAtTime(0.02, start + 0.02, 0.6);
    envelope.gain.setTargetAtTime(0, end, 0.04);
    tone.connect(envelope).connect(output);
    tone.start(start);
    tone.stop(end + 0.3);
    return tone;
  });
  let sounding = tones.length;
  for (const tone of tones) {
    tone.onended = () => {
      if (--sounding === 0 && playing?.tones === tones) stopPlaying();
    };
  }
  playing = { tones, output, whenDone };
}
