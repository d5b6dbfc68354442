export default function Home() {
  return <h1>Fresh tea, every month</h1>;
}
